package io.github.kubeinformer.internal.client.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.ClusterApi;
import io.github.kubeinformer.internal.client.resource.Content;
import io.github.kubeinformer.internal.support.Text;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.io.JsonStringEncoder;
import tools.jackson.databind.json.JsonMapper;

/**
 * Puts Kubernetes objects together from a scanner's pieces, one after another. It notes what the
 * engine needs, leaves out {@code managedFields}, and always begins the result with {@code
 * apiVersion} and {@code kind}, so that an object has the same bytes from a list as from a watch.
 *
 * <p>Past a limit it keeps nothing more, but reads on to learn the object's name.
 */
public final class ObjectAssembler implements JsonVisitor {

  static final int LARGEST = 16 * 1024 * 1024;
  private static final int DEEPEST = 1000;
  private static final long ENDLESS = 8L * LARGEST;
  private static final int LONGEST_NOTE = 64 * 1024;
  private static final String OWNERS = "ownerReferences";
  private static final String UID = "\"uid\":\"";
  private static final long FNV_PRIME = 0x100000001b3L;
  private static final byte[] METADATA_PREFIX = prefix("meta.k8s.io/v1", "PartialObjectMetadata");

  private final String defaultApiVersion;
  private final String defaultKind;
  private final byte[] defaultPrefix;
  private final Content content;
  private final Metadata metadata = new Metadata();

  // The current object. Each kept member is in out, after a comma.
  private final Bytes out = new Bytes();
  private final Map<String, String> notes = new HashMap<>();
  private final AppliedFields applied = new AppliedFields();
  private Consumer<ScannedObject> receiver = object -> {};
  private long size;
  private int depth;
  private int metadataFrom;
  private int metadataTo;
  private long intent;
  private boolean hasGeneration;

  // The current member.
  private final Bytes note = new Bytes();
  private @Nullable String noted;
  private boolean kept;
  private boolean hashed;

  /** The version and kind are for objects that name none, as the items of built-in lists do. */
  public ObjectAssembler(String apiVersion, String kind, Content content) {
    this.defaultApiVersion = apiVersion;
    this.defaultKind = kind;
    this.defaultPrefix = prefix(apiVersion, kind);
    this.content = content;
  }

  /** Starts on the next object. */
  JsonVisitor begin(Consumer<ScannedObject> whenDone) {
    receiver = whenDone;
    out.clear();
    notes.clear();
    size = 1;
    depth = 1;
    metadataFrom = 0;
    metadataTo = 0;
    intent = 0;
    hasGeneration = false;
    return this;
  }

  @Override
  public @Nullable JsonVisitor member(String key, Bytes rawKey, byte first) {
    boolean isTypeField = key.equals("kind") || key.equals("apiVersion");
    int from = out.length();
    beginMember(rawKey, ',', !isTypeField, isTypeField ? key : null, false);
    if (key.equals("metadata") && first == '{') {
      metadataFrom = from;
      metadata.separator = '{';
      return metadata;
    }
    return null;
  }

  @Override
  public void text(byte[] source, int from, int to) {
    grow(to - from);
    if (kept && size <= LARGEST) {
      out.add(source, from, to);
    }
    if (noted != null && note.length() < LONGEST_NOTE) {
      note.add(source, from, to);
    }
    for (int i = from; hashed && i < to; i++) {
      metadata.hash = (metadata.hash ^ source[i]) * FNV_PRIME;
    }
  }

  @Override
  public void textEnded(int valueDepth) {
    depth = Math.max(depth, 1 + valueDepth);
    if (noted != null) {
      notes.put(noted, noted.equals(OWNERS) ? note.toString() : note.asString());
    }
  }

  @Override
  public void ended() {
    String refusal =
        size > LARGEST
            ? "is larger than 16 MiB"
            : depth > DEEPEST ? "is nested deeper than 1,000 levels" : null;
    byte[] json = refusal == null ? json() : new byte[0];
    byte[] fields = applied.take();
    out.clear();
    receiver.accept(
        new ScannedObject(
            key(),
            note("uid"),
            note("resourceVersion"),
            note("generateName"),
            hasGeneration ? intent | 1 : 0,
            owner(),
            json,
            refusal == null ? fields : new byte[0],
            refusal));
  }

  private void beginMember(
      Bytes rawKey, char separator, boolean keep, @Nullable String noteAs, boolean hash) {
    grow(rawKey.length() + 2);
    kept = keep;
    noted = noteAs;
    hashed = hash;
    note.clear();
    if (keep && size <= LARGEST) {
      out.add(separator);
      out.add(rawKey);
      out.add(':');
    }
  }

  private void grow(int bytes) {
    size += bytes;
    if (size > ENDLESS) {
      throw new MalformedResponseException(
          "an object that goes on past 128 MiB, " + Text.quoted(key()));
    }
  }

  private byte[] json() {
    String kind = note("kind").isEmpty() ? defaultKind : note("kind");
    String apiVersion = note("apiVersion").isEmpty() ? defaultApiVersion : note("apiVersion");
    // Some servers ignore the request for metadata only. The Status of an error has no name.
    if (content.isMetadataOnly() && !note("name").isEmpty()) {
      return out.closeObject(METADATA_PREFIX, metadataFrom, metadataTo);
    }
    if (content == Content.CLUSTER_API_KUBECONFIGS
        && !note("name").isEmpty()
        && !ClusterApi.isKubeconfig(note("name"), this::label)) {
      return new byte[] {'{', '}'};
    }
    boolean usual = kind.equals(defaultKind) && apiVersion.equals(defaultApiVersion);
    return out.closeObject(usual ? defaultPrefix : prefix(apiVersion, kind), 0, out.length());
  }

  /** Returns the value of one of the current object's labels, or an empty one. */
  private String label(String key) {
    try {
      return JsonMapper.shared()
          .readTree(out.closeObject(METADATA_PREFIX, metadataFrom, metadataTo))
          .path("metadata")
          .path("labels")
          .path(key)
          .asString("");
    } catch (JacksonException quotesTheObject) {
      return "";
    }
  }

  /**
   * Returns the UID of the only owner, an empty text if there is no owner, or null if the JSON must
   * be parsed to tell. Matching the server's usual form spares the owner index nearly all parsing.
   */
  private @Nullable String owner() {
    String owners = notes.get(OWNERS);
    if (owners == null) {
      return "";
    }
    int from = owners.indexOf(UID) + UID.length();
    int to = owners.indexOf('"', from);
    return from > UID.length() && to > from && owners.endsWith("}]") && owners.indexOf('{', 2) < 0
        ? owners.substring(from, to)
        : null;
  }

  private ResourceKey key() {
    // Thousands of objects share a few namespaces.
    return new ResourceKey(note("namespace").intern(), note("name"));
  }

  private String note(String field) {
    return notes.getOrDefault(field, "");
  }

  private static byte[] prefix(String apiVersion, String kind) {
    StringBuilder json = new StringBuilder("{\"apiVersion\":\"");
    JsonStringEncoder.getInstance().quoteAsString(apiVersion, json);
    JsonStringEncoder.getInstance().quoteAsString(kind, json.append("\",\"kind\":\""));
    return json.append('"').toString().getBytes(UTF_8);
  }

  private final class Metadata implements JsonVisitor {
    private char separator;
    private long hash;
    private boolean inManagedFields;

    @Override
    public @Nullable JsonVisitor member(String key, Bytes rawKey, byte first) {
      inManagedFields = key.equals("managedFields");
      switch (key) {
        case "name", "generateName", "namespace", "uid", "resourceVersion" ->
            beginMember(rawKey, separator, true, key, false);
        case "generation", "labels", "annotations", OWNERS, "finalizers", "deletionTimestamp" -> {
          beginMember(rawKey, separator, true, key.equals(OWNERS) ? key : null, true);
          hash = key.hashCode();
          hasGeneration |= key.equals("generation") && first >= '1' && first <= '9';
        }
        case "managedFields" ->
            beginMember(rawKey, separator, content.hasManagedFields(), null, false);
        default -> beginMember(rawKey, separator, true, null, false);
      }
      if (kept) {
        separator = ',';
      }
      return null;
    }

    @Override
    public void text(byte[] source, int from, int to) {
      ObjectAssembler.this.text(source, from, to);
      if (inManagedFields) {
        applied.add(source, from, to);
      }
    }

    @Override
    public void textEnded(int valueDepth) {
      ObjectAssembler.this.textEnded(valueDepth + 1);
      if (hashed) {
        // A sum, so that the order of the members does not matter.
        intent += (hash ^ (hash >>> 29)) * FNV_PRIME;
      }
    }

    @Override
    public void ended() {
      grow(1);
      if (separator == '{') {
        out.add('{');
      }
      out.add('}');
      metadataTo = out.length();
    }
  }
}
