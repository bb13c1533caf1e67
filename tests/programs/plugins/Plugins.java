import java.lang.ref.WeakReference;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.security.cert.Certificate;

/**
 * Runs the class file that it is given in a loader of its own, under a URL with secrets that is
 * never opened. It ends once that loader has been collected.
 */
public final class Plugins {
  private static final class Domain extends ProtectionDomain {
    /** Hides the field that the agent reads. */
    final CodeSource codesource = null;

    Domain(URL url) {
      super(new CodeSource(url, (Certificate[]) null), null);
    }
  }

  private static final class Loader extends ClassLoader {
    Class<?> define(byte[] code, URL url) {
      return defineClass(null, code, 0, code.length, new Domain(url));
    }
  }

  public static void main(String[] arguments) throws Exception {
    WeakReference<ClassLoader> loader = run(Files.readAllBytes(Paths.get(arguments[0])));
    while (loader.get() != null) {
      System.gc();
      Thread.sleep(50);
    }
  }

  private static WeakReference<ClassLoader> run(byte[] code) throws Exception {
    Loader loader = new Loader();
    URL url = new URL("jar:https://me:hush1@localhost/hush2/sorter-1.0.jar?key=hush3!/");
    loader.define(code, url).getMethod("sortFor", long.class).invoke(null, 200);
    one.profiler.AsyncProfiler.getInstance().execute("dump");
    return new WeakReference<>(loader);
  }

  private Plugins() {}
}
