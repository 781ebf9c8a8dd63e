// Prints what javac says of every method; see ../truth.go.
// Usage: java Javac.java DIR
import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;
import javax.lang.model.element.*;
import javax.tools.*;

public class Javac {
  record Place(String path, long line, long column, String name, Element method) {
    String at() { return "\"path\":\"%s\",\"line\":%d".formatted(path, line); }
  }

  public static void main(String[] args) throws Exception {
    Path root = Path.of(args[0]).toRealPath();
    List<Path> sources = Files.walk(root).filter(p -> p.toString().endsWith(".java") && !p.endsWith("module-info.java")).toList();
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    List<String> options = List.of("-proc:none", "-XDshould-stop.ifError=FLOW", "-encoding", "UTF-8");
    JavacTask task = (JavacTask) compiler.getTask(null, null, ignored -> {}, options, null,
        compiler.getStandardFileManager(null, null, null).getJavaFileObjectsFromPaths(sources));
    Iterable<? extends CompilationUnitTree> units = task.parse();
    task.analyze();
    Trees trees = Trees.instance(task);
    Map<Element, Place> methods = new HashMap<>();
    List<Place> uses = new ArrayList<>();
    for (CompilationUnitTree unit : units) {
      String path = root.relativize(Path.of(unit.getSourceFile().toUri())).toString();
      String text = unit.getSourceFile().getCharContent(true).toString();
      new TreePathScanner<Void, Void>() {
        long end(Tree tree) { return trees.getSourcePositions().getEndPosition(unit, tree); }

        @Override public Void scan(Tree tree, Void unused) {
          if (tree == null || end(tree) < 0) return super.scan(tree, unused);
          Element element = trees.getElement(new TreePath(getCurrentPath(), tree));
          if (element == null) return super.scan(tree, unused);
          String name = element.getSimpleName().toString();
          if (tree instanceof MethodTree method && method.getReturnType() != null) {
            methods.put(element, place(text.indexOf(name, (int) end(method.getReturnType())), name, element));
          } else if (tree instanceof IdentifierTree || tree instanceof MemberSelectTree || tree instanceof MemberReferenceTree) {
            boolean isKnown = element.asType().getKind() != javax.lang.model.type.TypeKind.ERROR;
            uses.add(place(end(tree) - 1, name, isKnown ? element : null));
          }
          return super.scan(tree, unused);
        }

        Place place(long offset, String name, Element element) {
          return new Place(path, unit.getLineMap().getLineNumber(offset), offset - text.lastIndexOf('\n', (int) offset), name, element);
        }
      }.scan(new TreePath(unit), null);
    }
    Place outside = new Place("", 0, 0, "", null);
    System.out.printf("{\"files\":[%s],\"methods\":[%s],\"places\":[%s]}",
        sources.stream().map(p -> "\"" + root.relativize(p) + "\"").collect(Collectors.joining(",")),
        methods.values().stream().map(m -> "{%s,\"column\":%d,\"name\":\"%s\"}".formatted(m.at(), m.column, m.name)).collect(Collectors.joining(",")),
        uses.stream().map(u -> "{%s,\"name\":\"%s\",\"targets\":[%s]}".formatted(u.at(), u.name, u.method == null ? "" : "{" + methods.getOrDefault(u.method, outside).at() + "}"))
            .collect(Collectors.joining(",")));
  }
}
