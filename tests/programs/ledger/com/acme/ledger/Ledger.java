package com.acme.ledger;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;

/** Runs one query on H2, as H2's own shell can. */
public final class Ledger {
  public static void main(String[] arguments) throws SQLException {
    try (Connection connection = new org.h2.Driver().connect("jdbc:h2:mem:", new Properties())) {
      connection.createStatement().execute(arguments[0]);
    }
  }

  private Ledger() {}
}
