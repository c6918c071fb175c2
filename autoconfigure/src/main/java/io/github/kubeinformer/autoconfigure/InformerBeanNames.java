package io.github.kubeinformer.autoconfigure;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.beans.factory.support.AutowireCandidateQualifier;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;

/**
 * Gives each informer's bean the informer's name, unless another bean has that. It runs once all
 * beans are defined, and before the ordinary post-processors, such as that of {@code @MockitoBean}.
 */
record InformerBeanNames(List<String> informers) implements BeanDefinitionRegistryPostProcessor {

  /** Returns the name under which a bean is registered, and which it keeps if it must. */
  static String reserved(String informer) {
    return "informers.watch." + informer;
  }

  @Override
  public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {}

  @Override
  public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
    BeanDefinitionRegistry registry = (BeanDefinitionRegistry) beans;
    for (String informer : informers) {
      String name = reserved(informer);
      AbstractBeanDefinition bean = (AbstractBeanDefinition) beans.getBeanDefinition(name);
      // A parameter called myPods finds the informer my-pods.
      String camelCase = camelCase(informer);
      // With this, @Qualifier finds the informer by the spelling that is another bean's name.
      bean.addQualifier(
          new AutowireCandidateQualifier(
              Qualifier.class, beans.containsBean(informer) ? informer : camelCase));
      // Ahead-of-time processing refuses a registrar's bean with a qualifier, which it could not
      // restore. There is no need to, since this runs again when the processed application starts.
      bean.setSource(null);
      if (!beans.containsBean(informer)) {
        registry.removeBeanDefinition(name);
        registry.registerBeanDefinition(informer, bean);
        name = informer;
      }
      if (!beans.containsBean(camelCase)) {
        beans.registerAlias(name, camelCase);
      }
    }
  }

  private static String camelCase(String name) {
    return Pattern.compile("[-_]+(.)")
        .matcher(name)
        .replaceAll(dash -> Matcher.quoteReplacement(dash.group(1).toUpperCase(Locale.ROOT)));
  }
}
