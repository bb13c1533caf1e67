package spanprof.shop;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Steps that do a little work, and log a line. */
class Orders {
  private static final Logger LOG = LoggerFactory.getLogger(Orders.class);

  void checkCustomer(long id) {
    LOG.info("The customer of order {} has the score {}", id, mix(id, 20_000));
  }

  void reserveStock(long id) {
    LOG.info("Order {} takes its stock from shelf {}", id, mix(id, 30_000));
  }

  long price(long id) {
    long price = mix(id, 40_000);
    LOG.info("Order {} costs {}", id, price);
    return price;
  }

  long tax(long id) {
    long tax = mix(id, 10_000);
    LOG.info("Order {} is taxed with {}", id, tax);
    return tax;
  }

  long quote(long id) {
    return mix(id, 1_500_000);
  }

  private static long mix(long value, int rounds) {
    for (int i = 0; i < rounds; i++) {
      value = value * 6364136223846793005L + (value >>> 29) + 1;
    }
    return value;
  }
}
