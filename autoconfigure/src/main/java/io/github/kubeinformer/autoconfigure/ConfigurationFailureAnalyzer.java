package io.github.kubeinformer.autoconfigure;

import io.github.kubeinformer.internal.support.ConfigurationException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.Ordered;

/** Shows a mistake in settings or annotated methods as its cause and cure, not a stack trace. */
final class ConfigurationFailureAnalyzer extends AbstractFailureAnalyzer<ConfigurationException>
    implements Ordered {

  @Override
  protected FailureAnalysis analyze(Throwable failure, ConfigurationException mistake) {
    return new FailureAnalysis(mistake.description(), mistake.cure(), mistake);
  }

  @Override
  public int getOrder() {
    return 0;
  }
}
