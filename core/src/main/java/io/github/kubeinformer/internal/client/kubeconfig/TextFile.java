package io.github.kubeinformer.internal.client.kubeconfig;

import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.springframework.util.FileCopyUtils;

/** Reads a kubeconfig or a file that it names, with or without a byte order mark. */
final class TextFile {

  private TextFile() {}

  static String read(String what, Path file) {
    try (InputStream bytes = Files.newInputStream(file)) {
      return FileCopyUtils.copyToString(new YamlUnicodeReader(bytes));
    } catch (IOException unreadable) {
      throw new ConfigurationException(
          "The %s %s cannot be read (%s)."
              .formatted(what, Text.quoted(file), unreadable.getClass().getSimpleName()),
          "Check its path, its permissions, and that it is text in UTF-8.");
    }
  }
}
