package io.github.kubeinformer.autoconfigure.web;

import java.util.Optional;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebExceptionHandler;
import reactor.core.publisher.Mono;

/** Gives the failure its status in WebFlux, and leaves the body to Boot's handler. */
final class NotSyncedHandler implements WebExceptionHandler, Ordered {

  @Override
  public Mono<Void> handle(ServerWebExchange exchange, Throwable failure) {
    Optional<Throwable> early = NotSynced.behind(failure);
    if (early.isEmpty() || exchange.getResponse().isCommitted()) {
      return Mono.error(failure);
    }
    exchange.getResponse().getHeaders().set(HttpHeaders.RETRY_AFTER, NotSynced.RETRY_AFTER_SECONDS);
    return Mono.error(
        new ResponseStatusException(
            HttpStatus.SERVICE_UNAVAILABLE, early.get().getMessage(), failure));
  }

  /**
   * The order of Boot's handler. Among equals the first to be defined comes first: the
   * application's, then this one, then Boot's.
   */
  @Override
  public int getOrder() {
    return -1;
  }
}
