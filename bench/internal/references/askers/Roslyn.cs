// Prints what the C# compiler says of every method; see ../truth.go.
// Usage: dotnet run --project Roslyn.csproj DIR
using System.Text.Json;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

// The tree is one program, with the framework and no packages.
var root = Path.GetFullPath(args[0]);
var options = new CSharpParseOptions(LanguageVersion.Preview);
var trees = Directory.GetFiles(root, "*.cs", SearchOption.AllDirectories)
    .Select(file => CSharpSyntaxTree.ParseText(File.ReadAllText(file), options, Path.GetRelativePath(root, file))).ToList();
var usings = CSharpSyntaxTree.ParseText(string.Concat(
    new[] { "", ".Collections.Generic", ".IO", ".Linq", ".Threading", ".Threading.Tasks" }.Select(name => $"global using System{name};")), options);
var framework = Directory.GetFiles(Path.GetDirectoryName(typeof(object).Assembly.Location)!, "*.dll").Select(file => MetadataReference.CreateFromFile(file));
var compilation = CSharpCompilation.Create("all", trees.Append(usings), framework, new(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true));

List<object> methods = [], places = [];
foreach (var tree in trees)
{
    var model = compilation.GetSemanticModel(tree);
    foreach (var method in tree.GetRoot().DescendantNodes().OfType<MethodDeclarationSyntax>())
    {
        var at = method.Identifier.GetLocation().GetLineSpan().StartLinePosition;
        methods.Add(new { path = tree.FilePath, line = at.Line + 1, column = at.Character + 1, name = method.Identifier.Text });
    }
    foreach (var name in tree.GetRoot().DescendantNodes().OfType<SimpleNameSyntax>())
    {
        var symbol = model.GetSymbolInfo(name).Symbol;
        var targets = (((symbol as IMethodSymbol)?.ReducedFrom ?? symbol)?.OriginalDefinition.Locations ?? []).Select(location => location.GetLineSpan())
            .Select(span => new { path = span.Path ?? "", line = span.StartLinePosition.Line + 1 });
        places.Add(new { path = tree.FilePath, line = name.GetLocation().GetLineSpan().StartLinePosition.Line + 1, name = name.Identifier.Text, targets });
    }
}
Console.Write(JsonSerializer.Serialize(new { files = trees.Select(tree => tree.FilePath), methods, places }));
