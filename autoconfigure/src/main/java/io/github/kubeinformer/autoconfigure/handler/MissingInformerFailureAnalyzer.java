package io.github.kubeinformer.autoconfigure.handler;

import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerFleet;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.Ordered;
import org.springframework.core.ResolvableType;

/** Advises declaring an informer that cannot be injected, where Boot advises defining a bean. */
final class MissingInformerFailureAnalyzer
    extends AbstractFailureAnalyzer<NoSuchBeanDefinitionException> implements Ordered {
  @Override
  protected @Nullable FailureAnalysis analyze(
      Throwable failure, NoSuchBeanDefinitionException missing) {
    ResolvableType wanted = missing.getResolvableType();
    boolean fleet = wanted != null && InformerFleet.class.equals(wanted.resolve());
    if (wanted == null
        || !(fleet || Informer.class.equals(wanted.resolve()))
        || missing.getNumberOfBeansFound() > 0) {
      return null;
    }
    return new FailureAnalysis(
        "A bean needs an " + wanted + ", and no declared informer fits.",
        "Declare one:\n\n"
            + DeclaredInformers.yamlFor(wanted.getGeneric().toClass())
            + (fleet ? "\n      all-clusters: true" : "")
            + "\n\n"
            + "If there is one, check its name against any @Qualifier, and informers.enabled. An"
            + " entry with clusters or all-clusters is an InformerFleet, and any other an"
            + " Informer.",
        missing);
  }

  @Override
  public int getOrder() {
    return 0;
  }
}
