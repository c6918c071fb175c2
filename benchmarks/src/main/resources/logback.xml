<configuration>
  <!-- Standard output carries the results. -->
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%-5level %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <!-- fabric8 binds a whole list on its event loop, and should not be charged for the warnings. -->
  <logger name="io.vertx.core.impl.BlockedThreadChecker" level="error"/>
  <!-- These log an orderly stop of their informer as an error. -->
  <logger name="io.netty.util.concurrent.DefaultPromise.rejectedExecution" level="off"/>
  <logger name="io.kubernetes.client.informer.cache.Controller" level="off"/>
  <logger name="io.kubernetes.client.informer.cache.ProcessorListener" level="off"/>
  <root level="warn">
    <appender-ref ref="console"/>
  </root>
</configuration>
