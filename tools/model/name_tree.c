#include "model/name_tree.h"

#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

#include "base/demangle.h"
#include "base/text.h"

typedef struct demangle_component node;

enum { OPTIONS = DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT };

static void put_text(const char *text, size_t size, void *out)
{
    sink_bytes(out, (struct bytes){text, size});
}

static void put_word(struct sink *out, const char *text)
{
    put_text(text, strlen(text), out);
}

static void put_whole(struct sink *out, node *tree)
{
    if (!cplus_demangle_print_callback(OPTIONS, tree, put_text, out))
        out->failed = true;
}

static bool is_anonymous_namespace(const node *tree)
{
    return tree->type == DEMANGLE_COMPONENT_NAME && tree->u.s_name.s[0] == '(';
}

static void put_name(struct sink *out, node *tree);

static void put_scoped(struct sink *out, node *scope, node *member)
{
    if (!is_anonymous_namespace(scope)) {
        put_name(out, scope);
        put_word(out, is_anonymous_namespace(member) ? "" : "::");
    }
    if (!is_anonymous_namespace(member))
        put_name(out, member);
}

/* What the compiler makes for a function or a variable is called after it. */
static const char *role_of(const node *tree)
{
    switch (tree->type) {
    case DEMANGLE_COMPONENT_THUNK:
    case DEMANGLE_COMPONENT_VIRTUAL_THUNK:
    case DEMANGLE_COMPONENT_COVARIANT_THUNK:
        return ".thunk";
    case DEMANGLE_COMPONENT_TLS_INIT:
        return ".tls_init";
    case DEMANGLE_COMPONENT_TLS_WRAPPER:
        return ".tls_wrapper";
    case DEMANGLE_COMPONENT_TRANSACTION_CLONE:
        return ".transaction";
    default:
        return NULL;
    }
}

/* The type of "operator std::vector<int> const&". */
static void put_type(struct sink *out, node *tree)
{
    const char *ending = tree->type == DEMANGLE_COMPONENT_POINTER            ? "*"
                         : tree->type == DEMANGLE_COMPONENT_REFERENCE        ? "&"
                         : tree->type == DEMANGLE_COMPONENT_RVALUE_REFERENCE ? "&&"
                         : tree->type == DEMANGLE_COMPONENT_CONST            ? " const"
                                                                             : NULL;

    if (!ending) {
        put_name(out, tree);
        return;
    }
    put_type(out, tree->u.s_binary.left);
    put_word(out, ending);
}

static void put_name(struct sink *out, node *tree)
{
    switch (tree->type) {
    case DEMANGLE_COMPONENT_QUAL_NAME:
    case DEMANGLE_COMPONENT_LOCAL_NAME:
        put_scoped(out, tree->u.s_binary.left, tree->u.s_binary.right);
        break;
    case DEMANGLE_COMPONENT_TYPED_NAME:
    case DEMANGLE_COMPONENT_TEMPLATE:
    case DEMANGLE_COMPONENT_TAGGED_NAME:
    case DEMANGLE_COMPONENT_CONST_THIS:
    case DEMANGLE_COMPONENT_VOLATILE_THIS:
    case DEMANGLE_COMPONENT_RESTRICT_THIS:
    case DEMANGLE_COMPONENT_REFERENCE_THIS:
    case DEMANGLE_COMPONENT_RVALUE_REFERENCE_THIS:
        put_name(out, tree->u.s_binary.left);
        break;
    case DEMANGLE_COMPONENT_CLONE:
        put_name(out, tree->u.s_binary.left);
        put_whole(out, tree->u.s_binary.right);
        break;
    case DEMANGLE_COMPONENT_DEFAULT_ARG:
        put_word(out, phrase_of("{default arg#%d}::", tree->u.s_unary_num.num + 1).text);
        put_name(out, tree->u.s_unary_num.sub);
        break;
    case DEMANGLE_COMPONENT_CONVERSION:
        put_word(out, "operator ");
        put_type(out, tree->u.s_binary.left);
        break;
    case DEMANGLE_COMPONENT_SUB_STD: /* has its arguments in its text */
        put_text(tree->u.s_string.string, strcspn(tree->u.s_string.string, "<"), out);
        break;
    default:
        if (role_of(tree)) {
            put_name(out, tree->u.s_binary.left);
            put_word(out, role_of(tree));
        } else {
            put_whole(out, tree);
        }
    }
}

bool name_tree_shorten(struct sink *out, const char *name, const char *symbol)
{
    char *whole = symbol_is_cxx(symbol) ? symbol_demangle(symbol) : NULL;
    const char *start = whole ? strstr(name, whole) : NULL;
    void *nodes = NULL;
    node *tree = start ? cplus_demangle_v3_components(symbol, OPTIONS, &nodes) : NULL;

    if (tree) {
        put_text(name, (size_t)(start - name), out);
        put_name(out, tree);
        put_word(out, start + strlen(whole));
    }
    free(nodes);
    free(whole);
    return tree && !out->failed;
}
