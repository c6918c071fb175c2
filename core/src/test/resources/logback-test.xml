<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level [%thread] %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="io.fabric8.mockwebserver" level="warn"/>
  <root level="info">
    <appender-ref ref="console"/>
  </root>
</configuration>
