package io.github.kubeinformer.internal.reconcile.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.kubeinformer.internal.client.Request;
import io.github.kubeinformer.internal.client.wire.AppliedFields;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import org.springframework.util.ConcurrentLruCache;

/**
 * One reconciler as the cluster knows it. These names are stored on users' objects, so the way that
 * they are made never changes.
 *
 * @param manager its field manager
 * @param annotation the key of its mark
 */
public record Applier(String application, String name, String manager, String annotation) {

  /** The one manager of all reconcilers in stored format 2, whose children have no mark. */
  public static final String SHARED_MANAGER = AppliedFields.MANAGER;

  public static final String ANNOTATION_PREFIX = "kubeinformer.github.io/applied-";

  private static final int LONGEST_MANAGER = 128;
  private static final Pattern MANAGER = Pattern.compile("[!-~]{0," + LONGEST_MANAGER + "}");

  /** Each mark that is read names its applier, and an application has only a few. */
  private static final ConcurrentLruCache<List<String>, Applier> KNOWN =
      new ConcurrentLruCache<>(64, names -> workOut(names.get(0), names.get(1)));

  public static Applier of(String application, String name) {
    return KNOWN.get(List.of(application, name));
  }

  private static Applier workOut(String application, String name) {
    String digest =
        HexFormat.of()
            .toHexDigits(
                UUID.nameUUIDFromBytes((application + "\n" + name).getBytes(UTF_8))
                    .getMostSignificantBits());
    String manager = SHARED_MANAGER + "/" + application + "/" + name;
    if (!MANAGER.matcher(manager).matches() || application.contains("/")) {
      String plain = manager.replaceAll("[^!-~]", "_");
      manager =
          plain.substring(0, Math.min(plain.length(), LONGEST_MANAGER - digest.length() - 1))
              + "-"
              + digest;
    }
    return new Applier(application, name, manager, ANNOTATION_PREFIX + digest);
  }

  /** Returns the write as this reconciler's. */
  Request signed(Request write) {
    return write.withParameter("fieldManager", manager);
  }
}
