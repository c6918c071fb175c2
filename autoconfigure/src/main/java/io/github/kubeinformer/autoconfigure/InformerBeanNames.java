package io.github.kubeinformer.autoconfigure;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;

/**
 * Refuses an informer whose name another bean has. Spring runs it just before {@link
 * InformerBeans}, whose registry cannot be asked about other beans before Boot 4.2.
 */
record InformerBeanNames(BeanFactory beans, Environment environment)
    implements ImportBeanDefinitionRegistrar {

  @Override
  public void registerBeanDefinitions(
      AnnotationMetadata importer, BeanDefinitionRegistry registry) {
    for (String name :
        SettingsNormalizer.normalize(environment).section("watch").sections().keySet()) {
      if (beans.containsBean(name) || name.equals(InformerBeans.SETTINGS)) {
        throw new ConfigurationException(
            "informers.watch."
                + printable(name)
                + ": the informer's bean would be named "
                + Text.quoted(name)
                + ", as another bean is.",
            "Rename that bean, or rename the informer and set its 'resource'.");
      }
    }
  }
}
