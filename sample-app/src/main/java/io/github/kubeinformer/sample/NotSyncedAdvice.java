package io.github.kubeinformer.sample;

import io.github.kubeinformer.InformerNotSyncedException;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** Answers 503, rather than an empty cluster, to a request that comes before readiness. */
@RestControllerAdvice
class NotSyncedAdvice {

  @ExceptionHandler
  ProblemDetail notSynced(InformerNotSyncedException early) {
    return ProblemDetail.forStatusAndDetail(HttpStatus.SERVICE_UNAVAILABLE, early.getMessage());
  }
}
