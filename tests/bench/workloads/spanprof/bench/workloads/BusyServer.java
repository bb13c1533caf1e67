package spanprof.bench.workloads;

/** The JDK's server on a pool, which wrk saturates for as many seconds as the argument says. */
public final class BusyServer {
  private BusyServer() {}

  public static void main(String[] args) throws Exception {
    String url = "http://127.0.0.1:" + SwitchedService.startJdkServer(false) + "/";
    SwitchedService.startLoad(url, Long.parseLong(args[0])).waitFor();
    Results.add("calls", SwitchedService.SERVED.sum());
    System.exit(0);
  }
}
