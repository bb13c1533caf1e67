package spanprof.shop;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Changes the logging while the service runs. */
@RestController
class LogSwitch {
  /** To the console, which is as slow as whoever reads it. */
  @GetMapping("/logging/on")
  void turnOn() {
    logger("spanprof.shop").setLevel(Level.INFO);
    logger("org.springframework.web").setLevel(Level.DEBUG);
  }

  /** To the application's own appender instead. */
  @GetMapping("/logging/ship")
  void ship() {
    Logger root = logger(Logger.ROOT_LOGGER_NAME);
    root.detachAndStopAllAppenders();
    LogShipper shipper = new LogShipper();
    shipper.start();
    root.addAppender(shipper);
  }

  private static Logger logger(String name) {
    return (Logger) LoggerFactory.getLogger(name);
  }
}
