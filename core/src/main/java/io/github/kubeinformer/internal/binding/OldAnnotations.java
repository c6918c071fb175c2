package io.github.kubeinformer.internal.binding;

import com.fasterxml.jackson.annotation.JacksonAnnotationsInside;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.AnnotationVisitor;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.FieldVisitor;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;
import org.springframework.util.ClassUtils;

/**
 * Finds the annotations of Jackson 2's databind, which Jackson 3 ignores. It reads class files,
 * since reflection hides an annotation whose own class is not on the class path.
 */
final class OldAnnotations {

  private static final String OLD = "com.fasterxml.jackson.databind.annotation.";
  private static final String NEW = "tools.jackson.databind.annotation.";
  private static final int ASM = SpringAsmInfo.ASM_VERSION;

  /**
   * One annotation of either generation, by its simple name.
   *
   * @param place the class or member that has it, for a message
   */
  record Use(String annotation, String place) {
    String oldName() {
      return OLD + annotation;
    }

    String newName() {
      return NEW + annotation;
    }

    /** A property's field and accessors are one target. */
    private String target() {
      return annotation
          + " "
          + place
              .replaceFirst("(?<=^member ')(get|set|is)(?=\\p{Lu})", "")
              .toLowerCase(Locale.ROOT);
    }
  }

  private final Set<Use> old = new LinkedHashSet<>();
  private final Set<String> withNew = new HashSet<>();

  private OldAnnotations() {}

  /** Returns an annotation of the class or its supertypes that has no twin from Jackson 3. */
  static Optional<Use> findIgnored(Class<?> type) {
    OldAnnotations found = new OldAnnotations();
    found.scan(type, "the class");
    return found.old.stream().filter(use -> !found.withNew.contains(use.target())).findFirst();
  }

  private void scan(@Nullable Class<?> type, String place) {
    if (type == null || type.getClassLoader() == null || AsDeclared.isFabric8s(type)) {
      return;
    }
    try (InputStream file = type.getResourceAsStream(ClassUtils.getClassFileName(type))) {
      // A class that was generated at run time has no file.
      if (file != null) {
        new ClassReader(file).accept(new Members(type, place), ClassReader.SKIP_CODE);
      }
    } catch (IOException unreadable) {
      throw new UncheckedIOException(unreadable);
    }
    scan(type.getSuperclass(), place);
    for (Class<?> implemented : type.getInterfaces()) {
      scan(implemented, place);
    }
  }

  private final class Members extends ClassVisitor {
    private final Class<?> type;
    private final String place;

    Members(Class<?> type, String place) {
      super(ASM);
      this.type = type;
      this.place = place;
    }

    @Override
    public @Nullable AnnotationVisitor visitAnnotation(String descriptor, boolean visible) {
      return note(descriptor, place);
    }

    @Override
    public FieldVisitor visitField(
        int access,
        String name,
        String fieldType,
        @Nullable String generic,
        @Nullable Object value) {
      return new FieldVisitor(ASM) {
        @Override
        public @Nullable AnnotationVisitor visitAnnotation(String descriptor, boolean visible) {
          return note(descriptor, "member '" + name + "'");
        }
      };
    }

    @Override
    public MethodVisitor visitMethod(
        int access,
        String name,
        String methodType,
        @Nullable String generic,
        String @Nullable [] thrown) {
      return new MethodVisitor(ASM) {
        @Override
        public @Nullable AnnotationVisitor visitAnnotation(String descriptor, boolean visible) {
          return note(descriptor, "member '" + name + "'");
        }

        @Override
        public @Nullable AnnotationVisitor visitParameterAnnotation(
            int index, String descriptor, boolean visible) {
          String owner = name.equals("<init>") ? "a constructor" : "'" + name + "'";
          return note(descriptor, "parameter " + (index + 1) + " of " + owner);
        }
      };
    }

    private @Nullable AnnotationVisitor note(String descriptor, String where) {
      String name = Type.getType(descriptor).getClassName();
      Use use = new Use(name.substring(name.lastIndexOf('.') + 1), where);
      if (name.startsWith(NEW)) {
        withNew.add(use.target());
      } else if (name.startsWith(OLD)) {
        return new Attributes(use);
      } else if (ClassUtils.isPresent(name, type.getClassLoader())) {
        Class<?> bundle = ClassUtils.resolveClassName(name, type.getClassLoader());
        if (bundle.isAnnotationPresent(JacksonAnnotationsInside.class) && bundle != type) {
          scan(bundle, where);
        }
      }
      return null;
    }
  }

  /**
   * Notes an old annotation if it asks for anything. With no attribute, or with the {@code using =
   * None} that fabric8's generator 7 writes, it only turns off what {@link AsDeclared} turns off.
   */
  private final class Attributes extends AnnotationVisitor {
    private final Use use;

    Attributes(Use use) {
      super(ASM);
      this.use = use;
    }

    @Override
    public void visit(String name, Object value) {
      if (!(value instanceof Type given && given.getClassName().endsWith("$None"))) {
        old.add(use);
      }
    }

    @Override
    public void visitEnum(String name, String descriptor, String value) {
      old.add(use);
    }

    @Override
    public @Nullable AnnotationVisitor visitArray(String name) {
      old.add(use);
      return null;
    }
  }
}
