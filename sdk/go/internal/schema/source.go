package schema

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"reflect"
	"strings"
)

// Generator makes schemas for the types of one source.
type Generator struct {
	// comments has an entry for each type and field, under names such as main.MachineSpec.Size.
	comments map[string]string
	// kindsPackage is the import path of the kind at hand.
	kindsPackage string
	within       []reflect.Type
}

// NewGenerator reads the Go files of source, which may be nil.
func NewGenerator(source fs.FS) (*Generator, error) {
	g := &Generator{comments: map[string]string{}}
	if source == nil {
		return g, nil
	}
	return g, fs.WalkDir(source, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		text, err := fs.ReadFile(source, path)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, text, parser.ParseComments|parser.SkipObjectResolution)
		if err == nil {
			g.readFile(file)
		}
		return err
	})
}

func (g *Generator) readFile(file *ast.File) {
	previousEnd := file.Name.End()
	for _, declaration := range file.Decls {
		if group, ok := declaration.(*ast.GenDecl); ok && group.Tok == token.TYPE {
			for _, spec := range group.Specs {
				spec := spec.(*ast.TypeSpec)
				name, comment := file.Name.Name+"."+spec.Name.Name, spec.Doc.Text()
				if !group.Lparen.IsValid() {
					comment = markersBetween(file, previousEnd, group) + group.Doc.Text()
				}
				g.comments[name] = comment
				g.readFields(name, spec.Type)
			}
		}
		previousEnd = declaration.End()
	}
}

// markersBetween finds those that an empty line sets apart from a type's doc comment, as is the custom.
func markersBetween(file *ast.File, from token.Pos, declaration *ast.GenDecl) (markers string) {
	for _, comment := range file.Comments {
		if comment.Pos() > from && comment.End() < declaration.Pos() && comment != declaration.Doc {
			for line := range strings.Lines(comment.Text()) {
				if strings.HasPrefix(line, "+") {
					markers += line
				}
			}
		}
	}
	return markers
}

func (g *Generator) readFields(owner string, expression ast.Expr) {
	ast.Inspect(expression, func(node ast.Node) bool {
		field, ok := node.(*ast.Field)
		if !ok {
			return true
		}
		for _, name := range field.Names {
			g.comments[owner+"."+name.Name] = field.Doc.Text()
			g.readFields(owner+"."+name.Name, field.Type)
		}
		return false
	})
}
