package spanprof.workloads;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.IntUnaryOperator;

/**
 * Calls of every kind, to methods so small that most time goes to entering and leaving them. Each
 * method has one caller, so a stack that skips or invents a frame shows a call that is not here.
 */
public final class Chains implements Runnable {
  public static final String THREAD = "chains";

  private static final Base[] OBJECTS = {new A(), new B(), new C()};
  private static final Face[] FACES = {new A(), new B(), new C()};
  private static final IntUnaryOperator LAMBDA = Chains::lambdaTarget;
  private static final RuntimeException FAILURE = new IllegalStateException();
  /** Not constants, so that the compilers cannot see through the call. */
  private static final MethodHandle[] HANDLES = {handleTo("handleTarget")};

  private static Thread spinner;

  private final int millis;

  private Chains(int millis) {
    this.millis = millis;
  }

  public static void spin(int millis) throws InterruptedException {
    Threads.runAll(new Thread(new Chains(millis), THREAD));
  }

  /** Returns once the code is compiled. The thread goes on for good. */
  public static void startSpinning() throws InterruptedException {
    spinner = Threads.daemon(THREAD, new Chains(Integer.MAX_VALUE));
    spinner.start();
    while (Cpu.THREADS.getThreadCpuTime(spinner.getId()) < 400_000_000L) {
      Thread.sleep(20);
    }
  }

  /** A collection sends it through the slow paths of polls and barriers. */
  public static void collectWhileItSpins(int millis) throws InterruptedException {
    long end = Cpu.THREADS.getThreadCpuTime(spinner.getId()) + millis * 1_000_000L;
    while (Cpu.THREADS.getThreadCpuTime(spinner.getId()) < end) {
      Thread.sleep(30);
      System.gc();
    }
  }

  @Override
  public void run() {
    while (Cpu.nanos() < millis * 1_000_000L) {
      Cpu.sink = batch();
    }
  }

  static int batch() {
    int sum = 0;
    for (int i = 0; i < 20_000; i++) {
      sum += round(i);
    }
    return sum;
  }

  private static int round(int i) {
    return viaVirtual(i) + viaInterface(i) + viaLambda(i) + viaHandle(i) + viaStackArguments(i)
        + (i % 32 == 0 ? viaException(i) : 0);
  }

  private static int viaVirtual(int i) {
    return OBJECTS[i % 3].virtualStep(i);
  }

  private static int viaInterface(int i) {
    return FACES[i % 3].interfaceStep(i);
  }

  private static int viaLambda(int i) {
    return LAMBDA.applyAsInt(i);
  }

  private static int viaHandle(int i) {
    try {
      return (int) HANDLES[0].invokeExact(i);
    } catch (Throwable e) {
      throw new AssertionError(e);
    }
  }

  /** More arguments than registers, so that adapters move the stack pointer. */
  private static int viaStackArguments(int i) {
    return wideStep(i, 1, 2, 3, 4, 5, 6, 7, 8, 9);
  }

  private static int viaException(int i) {
    try {
      return unwoundStep(i);
    } catch (IllegalStateException expected) {
      return 1;
    }
  }

  private static int lambdaTarget(int i) {
    return tinyUnderLambda(i) + 1;
  }

  private static int handleTarget(int i) {
    return tinyUnderHandle(i) + 1;
  }

  private static int wideStep(
      int a, int b, int c, int d, int e, int f, int g, int h, int i, int j) {
    return tinyUnderWide(a + b + c + d + e) + f + g + h + i + j;
  }

  private static int unwoundStep(int i) {
    return tinyThrower(i) + 1;
  }

  private static int tinyUnderLambda(int i) {
    return i + 1;
  }

  private static int tinyUnderHandle(int i) {
    return i + 2;
  }

  private static int tinyUnderWide(int i) {
    return i + 3;
  }

  private static int tinyThrower(int i) {
    if (i % 64 == 0) {
      throw FAILURE;
    }
    return i;
  }

  private static MethodHandle handleTo(String name) {
    try {
      return MethodHandles.lookup().findStatic(
          Chains.class, name, MethodType.methodType(int.class, int.class));
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  interface Face {
    int interfaceStep(int i);
  }

  /** Three subclasses are too many for inline caches, so calls go through dispatch stubs. */
  abstract static class Base implements Face {
    abstract int virtualStep(int i);
  }

  static final class A extends Base {
    @Override
    int virtualStep(int i) {
      return tiny(i) + 1;
    }

    @Override
    public int interfaceStep(int i) {
      return i;
    }

    int tiny(int i) {
      return -i;
    }
  }

  static final class B extends Base {
    @Override
    int virtualStep(int i) {
      return i + 1;
    }

    @Override
    public int interfaceStep(int i) {
      return tiny(i) + 1;
    }

    synchronized int tiny(int i) {
      return ~i;
    }
  }

  static final class C extends Base {
    @Override
    int virtualStep(int i) {
      return i + 2;
    }

    @Override
    public int interfaceStep(int i) {
      return i + 3;
    }
  }
}
