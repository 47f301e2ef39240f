#include "model/name_text.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

struct parser {
    struct sink *out;
    unsigned parts;
    size_t word;           /* where the word in hand starts in `out` */
    bool has_parameters;   /* have been met, so the return type is behind */
    bool is_in_declarator; /* as in "void (*find<int>(int))(char)" */
};

/* Just past the bracket that closes the one at `text`, or NULL. */
static const char *skip_brackets(const char *text)
{
    int round = 0, angled = 0;

    do {
        if (*text == '\0')
            return NULL;
        if (text[0] == '\'' && text[1] && text[2] == '\'') /* Rust's until::<'>'> */
            text += 2;
        round += (*text == '(' || *text == '{') - (*text == ')' || *text == '}');
        if (round == 0)
            angled += (*text == '<') - (*text == '>' && text[-1] != '-');
        text++;
    } while (round > 0 || angled > 0);
    return text;
}

static const char *skip_qualifiers(const char *text)
{
    static const char *const qualifiers[] = {" const",  " volatile", " &&",       " &",
                                             " shared", " inout",    " immutable"};

    for (size_t i = 0; i < LENGTH(qualifiers); i++) {
        if (text_starts_with(text, qualifiers[i]))
            text += strlen(qualifiers[i]);
    }
    return text;
}

/* Returns `end`, which is NULL if the text is malformed. */
static const char *copy_if(struct parser *parser, bool is_wanted, const char *text, const char *end)
{
    if (is_wanted && end)
        sink_bytes(parser->out, (struct bytes){text, (size_t)(end - text)});
    return end;
}

/* The length of "operator<<", "operator()" or "operator new" at `text`, or 0. */
static size_t operator_length(const char *text)
{
    if (!text_starts_with(text, "operator"))
        return 0;
    const char *sign = text + strlen("operator");
    const size_t length = text_starts_with(sign, "()")   ? 2
                          : *sign == ' ' || *sign == '"' ? strcspn(sign, "(<")
                                                         : strspn(sign, "<>=!+-*/%&|^~[],");

    /* In "operator+<int>" the last sign opens the arguments. */
    const bool opens = length > 1 && sign[length - 1] == '<' && sign[length - 2] != '<';
    return length ? (size_t)(sign - text) + length - opens : 0;
}

/* Of Rust's "<a::Type<T> as b::Trait>", "a::Type" is enough. Any other type says too little. */
static const char *parse_rust_type(struct parser *parser, const char *text)
{
    const char *path_end = text + 1 + strcspn(text + 1, "<> ([&*"), *end = skip_brackets(text);

    if (parser->parts & WITH_TEMPLATE_ARGUMENTS || !memchr(text, ':', (size_t)(path_end - text)))
        return copy_if(parser, true, text, end);
    copy_if(parser, true, text + 1, path_end);
    return end;
}

/* GCC's " [clone .cold]" becomes ".cold", as in C. All else stays as it is. */
static const char *parse_ending(struct parser *parser, const char *text)
{
    static const char clone[] = " [clone ";

    if (parser->is_in_declarator && *text == ')')
        text = text[1] == '(' ? skip_brackets(text + 1) : NULL;
    while (text && text_starts_with(text, clone) && strchr(text, ']'))
        text = copy_if(parser, true, text + strlen(clone), strchr(text, ']')) + 1;
    return text ? copy_if(parser, true, text, text + strlen(text)) : NULL;
}

static const char *parse_parameters(struct parser *parser, const char *text)
{
    struct sink *out = parser->out;
    const char *end = skip_brackets(text);

    if (!end)
        return NULL;
    if (!parser->has_parameters) { /* all before this word was the return type */
        out->size -= parser->word;
        memmove(out->data, out->data + parser->word, out->size);
    }
    parser->has_parameters = true;
    end = copy_if(parser, parser->parts & WITH_PARAMETERS, text, skip_qualifiers(end));
    return text_starts_with(end, "::") || *end == '.' ? end : parse_ending(parser, end);
}

/* A bracket after a space belongs to a return type, or else starts a remark. */
static const char *parse_space(struct parser *parser, const char *text)
{
    const bool is_declarator = text[1] == '(' && (text[2] == '*' || text[2] == '&');
    const char *end = text + 1;

    if (parser->has_parameters || text_starts_with(text, " [clone "))
        return parse_ending(parser, text);
    if (is_declarator)
        end += 1 + strspn(end + 1, "*&");
    else if (*end == '(' && !text_starts_with(end, "(anonymous "))
        end = skip_brackets(end);
    parser->is_in_declarator |= is_declarator;
    copy_if(parser, true, text, end);
    parser->word = parser->out->size;
    return end;
}

static size_t word_length(const char *text)
{
    return strcspn(text, ":!<>([{) ");
}

/* Copies or skips one piece of the name, and returns the rest; NULL if it is malformed. */
static const char *parse_piece(struct parser *parser, const char *text)
{
    static const char anonymous[] = "(anonymous namespace)::";
    const struct sink *out = parser->out;
    const bool wants_arguments = parser->parts & WITH_TEMPLATE_ARGUMENTS;
    const bool starts_word = out->size == parser->word || out->data[out->size - 1] == ':';

    if (starts_word && operator_length(text)) {
        text = copy_if(parser, true, text, text + operator_length(text));
        return copy_if(parser, wants_arguments, text, text + text_starts_with(text, " <"));
    }
    if (text_starts_with(text, anonymous))
        return text + strlen(anonymous);
    if (text_starts_with(text, "[abi:"))
        return strchr(text, ']') ? strchr(text, ']') + 1 : NULL;
    if (text_starts_with(text, "::<"))
        return copy_if(parser, wants_arguments, text, skip_brackets(text + 2));
    if (text_starts_with(text, "!("))
        return copy_if(parser, wants_arguments, text, skip_brackets(text + 1));
    switch (*text) {
    case '<':
        return out->size == 0
                   ? parse_rust_type(parser, text)
                   : copy_if(parser, wants_arguments || starts_word, text, skip_brackets(text));
    case '{': /* {lambda(int)#1}, {{closure}} */
        return copy_if(parser, true, text, skip_brackets(text));
    case '(':
        return starts_word ? NULL : parse_parameters(parser, text);
    case ' ':
        return parse_space(parser, text);
    case '>':
    case ')':
        return NULL;
    default:
        return copy_if(parser, true, text, text + 1 + (*text == ':' ? 0 : word_length(text + 1)));
    }
}

bool name_text_shorten(struct sink *out, const char *text, unsigned parts)
{
    struct parser parser = {.out = out, .parts = parts};

    while (text && *text && !out->failed)
        text = parse_piece(&parser, text);
    return text && out->size > 0 && !out->failed;
}
