package spanprof.shop;

import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ApplicationContext;

/** Serves on a free port of loopback, which it writes to the file that its argument names. */
@SpringBootApplication
public class Shop {
  public static void main(String[] args) throws Exception {
    ApplicationContext context = SpringApplication.run(Shop.class);
    String port = context.getEnvironment().getProperty("local.server.port");
    Files.writeString(Path.of(args[0]), port + "\n");
    // Ends with whoever started it.
    System.in.readAllBytes();
    System.exit(0);
  }
}
