package io.github.kubeinformer.internal.client.kubeconfig;

import java.time.Duration;
import java.time.Instant;

/** Hands out credentials, which takes time. Equal issuers hand out the same. */
sealed interface Issuer permits ExecPlugin, OidcProvider {

  Duration LIMIT = Duration.ofSeconds(20);

  /** A part that was not handed out is empty. It serves until it expires or is rejected. */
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
