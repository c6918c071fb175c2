package io.github.kubeinformer.internal.client.kubeconfig;

import java.time.Duration;
import java.time.Instant;

/**
 * A source of credentials that may take a while to answer. Equal issuers give the same credentials.
 */
sealed interface Issuer permits ExecPlugin, OidcProvider {

  Duration LIMIT = Duration.ofSeconds(20);

  /**
   * Credentials, which are used until they expire or are rejected. A part that was not issued is
   * empty.
   */
  record Grant(String token, String certificate, String key, Instant expiry) {
    @Override
    public String toString() {
      return "credentials until " + expiry;
    }
  }

  /**
   * Blocks for at most the limit, and throws a ConfigurationException if it fails.
   *
   * @param authority the cluster's certificate authority as PEM, or empty
   */
  Grant issue(String authority) throws InterruptedException;
}
