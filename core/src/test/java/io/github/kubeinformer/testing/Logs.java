package io.github.kubeinformer.testing;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.AppenderBase;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.LoggerFactory;

/** Collects the library's log lines, each as its level, message and stack trace. */
public final class Logs extends AppenderBase<ILoggingEvent> implements AutoCloseable {

  private final ch.qos.logback.classic.Logger logger;
  private final List<String> lines = new CopyOnWriteArrayList<>();

  public Logs() {
    this("io.github.kubeinformer");
  }

  /** Collects the lines of another package instead. */
  public Logs(String name) {
    logger = (ch.qos.logback.classic.Logger) LoggerFactory.getLogger(name);
    start();
    logger.addAppender(this);
  }

  @Override
  protected void append(ILoggingEvent event) {
    lines.add(
        event.getLevel()
            + " "
            + event.getFormattedMessage()
            + ThrowableProxyUtil.asString(event.getThrowableProxy()));
  }

  public List<String> with(String text) {
    return lines.stream().filter(line -> line.contains(text)).toList();
  }

  @Override
  public void close() {
    logger.detachAppender(this);
  }
}
