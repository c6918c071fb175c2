package io.github.kubeinformer.autoconfigure;

import io.github.kubeinformer.internal.engine.Engine;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextRefreshedEvent;

/**
 * Says when start-up is over, after which a new derived view no longer counts for readiness. That
 * is after Spring Boot's runners, or in a context that Boot has not started, after the refresh.
 */
record StartupEnd(Engine engine, ApplicationContext context)
    implements ApplicationListener<ApplicationEvent> {

  @Override
  public void onApplicationEvent(ApplicationEvent event) {
    boolean isOver =
        (event instanceof ApplicationReadyEvent ready
                && ready.getApplicationContext().equals(context))
            || (event instanceof ContextRefreshedEvent refreshed
                && refreshed.getApplicationContext().equals(context)
                && !context.containsLocalBean("springApplicationArguments"));
    if (isOver) {
      engine.derivations().endStartUp();
    }
  }
}
