#include "lib/demangle.h"

#include <setjmp.h>
#include <stdlib.h>

#ifdef HAVE_LIBIBERTY_DEMANGLE_H
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#include "lib/limits.h"
#include "lib/number.h"

#define INITIALIZER_PREFIX "_GLOBAL__sub_I_"

struct output {
	struct text text;
	size_t last_part; /* where the innermost name starts: a constructor repeats it */
	uint32_t steps;
	jmp_buf too_long;
};

static bool starts_with(const char *string, const char *prefix)
{
	return !strncmp(string, prefix, strlen(prefix));
}

/* Back references let a short name expand without bound, and libiberty has no way to stop. */
static void collect(const char *piece, size_t length, void *opaque)
{
	struct output *output = opaque;

	if (output->text.length > LIMIT_MANGLED_BYTES)
		longjmp(output->too_long, 1);
	text_append(&output->text, piece, length);
}

/* libiberty counts through a v0 binder's lifetimes one by one, even where it prints nothing. */
static bool has_huge_binder(const char *name)
{
	static const char base62[] =
		"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

	for (const char *at = name + 1; (at = strchr(at, 'G')); at++) {
		if (at[-1] != 'F' && at[-1] != 'D')
			continue;

		const size_t digits = strspn(at + 1, base62);

		if (digits > 2 && at[1 + digits] == '_')
			return true;
	}
	return false;
}

static bool print_rust(const char *name, struct output *output)
{
	if (name[1] == 'R' && has_huge_binder(name))
		return false;
	if (setjmp(output->too_long))
		return true;
	return rust_demangle_callback(name, 0, collect, output);
}

static void add_part(struct output *output, const char *part, size_t length)
{
	if (output->text.length > output->last_part)
		text_string(&output->text, "::");
	output->last_part = output->text.length;
	text_append(&output->text, part, length);
}

static void add_word(struct output *output, const char *word)
{
	add_part(output, word, strlen(word));
}

static void add_identifier(struct output *output, const char *identifier, size_t length)
{
	static const char anonymous[] = "(anonymous namespace)";

	if (length == strlen(anonymous) && !memcmp(identifier, anonymous, length))
		add_word(output, "_GLOBAL__N_1");
	else
		add_part(output, identifier, length);
}

/* The abbreviations of the standard library, which libiberty spells out in one piece. */
static void add_standard_name(struct output *output, const char *name)
{
	static const char *const spellings[][2] = {
		{ "std::string", "basic_string<>" },
		{ "std::basic_string<", "basic_string<>" },
		{ "std::basic_string", "basic_string" },
		{ "std::allocator", "allocator" },
		{ "std::istream", "basic_istream" },
		{ "std::basic_istream", "basic_istream" },
		{ "std::ostream", "basic_ostream" },
		{ "std::basic_ostream", "basic_ostream" },
		{ "std::iostream", "basic_iostream" },
		{ "std::basic_iostream", "basic_iostream" },
	};

	add_word(output, "std");
	for (size_t i = 0; i < COUNT_OF(spellings); i++) {
		if (starts_with(name, spellings[i][0])) {
			add_word(output, spellings[i][1]);
			return;
		}
	}
}

static void add_structor(struct output *output, const char *prefix)
{
	const size_t class_at = output->last_part, length = output->text.length - class_at;

	add_word(output, prefix);
	text_reserve(&output->text, length);
	text_append(&output->text, output->text.data + class_at, length);
}

static bool add_operator(struct output *output, struct demangle_component *node)
{
	size_t size;
	char *name = cplus_demangle_print(0, node, 32, &size);

	if (!name)
		return false;
	add_word(output, name);
	free(name);
	return true;
}

/* What goes before the name of the thing that a compiler-made symbol belongs to, or NULL. */
static const char *special_prefix(enum demangle_component_type type)
{
	switch (type) {
	case DEMANGLE_COMPONENT_VTABLE:
		return "__vtable__";
	case DEMANGLE_COMPONENT_VTT:
		return "__VTT__";
	case DEMANGLE_COMPONENT_CONSTRUCTION_VTABLE:
		return "__construction_vtable__";
	case DEMANGLE_COMPONENT_TYPEINFO: /* these two are the wrong way round in uftrace, too */
		return "__typeinfo_name__";
	case DEMANGLE_COMPONENT_TYPEINFO_NAME:
		return "__typeinfo__";
	case DEMANGLE_COMPONENT_GUARD:
		return "__guard_variable__";
	case DEMANGLE_COMPONENT_REFTEMP:
		return "__ref_temp__";
	case DEMANGLE_COMPONENT_TLS_INIT:
		return "TLS_init::";
	case DEMANGLE_COMPONENT_TLS_WRAPPER:
		return "TLS_wrap::";
	default:
		return NULL;
	}
}

static bool add_name(struct output *output, struct demangle_component *node);

static bool add_special(struct output *output, struct demangle_component *node)
{
	const char *prefix = special_prefix(node->type);

	if (!prefix)
		return false;
	add_word(output, prefix);
	output->last_part = output->text.length;
	return add_name(output, node->type == DEMANGLE_COMPONENT_CONSTRUCTION_VTABLE
					? node->u.s_binary.right
					: node->u.s_binary.left);
}

static bool add_name(struct output *output, struct demangle_component *node)
{
	if (!node || ++output->steps > LIMIT_MANGLED_PARTS)
		return false;
	switch (node->type) {
	case DEMANGLE_COMPONENT_NAME:
		add_identifier(output, node->u.s_name.s, (size_t)node->u.s_name.len);
		return true;
	case DEMANGLE_COMPONENT_SUB_STD:
		add_standard_name(output, node->u.s_string.string);
		return true;
	case DEMANGLE_COMPONENT_QUAL_NAME:
	case DEMANGLE_COMPONENT_LOCAL_NAME:
	case DEMANGLE_COMPONENT_TAGGED_NAME:
		return add_name(output, node->u.s_binary.left) &&
		       add_name(output, node->u.s_binary.right);
	case DEMANGLE_COMPONENT_TYPED_NAME:
	case DEMANGLE_COMPONENT_TEMPLATE:
	case DEMANGLE_COMPONENT_RESTRICT_THIS:
	case DEMANGLE_COMPONENT_VOLATILE_THIS:
	case DEMANGLE_COMPONENT_CONST_THIS:
	case DEMANGLE_COMPONENT_REFERENCE_THIS:
	case DEMANGLE_COMPONENT_RVALUE_REFERENCE_THIS:
	case DEMANGLE_COMPONENT_THUNK:
	case DEMANGLE_COMPONENT_VIRTUAL_THUNK:
	case DEMANGLE_COMPONENT_COVARIANT_THUNK:
	case DEMANGLE_COMPONENT_TRANSACTION_CLONE:
	case DEMANGLE_COMPONENT_NONTRANSACTION_CLONE:
	case DEMANGLE_COMPONENT_HIDDEN_ALIAS:
	case DEMANGLE_COMPONENT_CLONE:
		return add_name(output, node->u.s_binary.left);
	case DEMANGLE_COMPONENT_DEFAULT_ARG:
		return add_name(output, node->u.s_unary_num.sub);
	case DEMANGLE_COMPONENT_CTOR:
		add_structor(output, "");
		return true;
	case DEMANGLE_COMPONENT_DTOR:
		add_structor(output, "~");
		return true;
	case DEMANGLE_COMPONENT_OPERATOR:
		return add_operator(output, node);
	case DEMANGLE_COMPONENT_CAST:
	case DEMANGLE_COMPONENT_CONVERSION:
		add_word(output, "operator(cast)");
		return true;
	case DEMANGLE_COMPONENT_UNARY: /* in a name, only a literal's suffix */
		add_word(output, "operator\"\"");
		return true;
	case DEMANGLE_COMPONENT_LAMBDA:
		add_word(output, "$_");
		text_signed(&output->text, node->u.s_unary_num.num);
		return true;
	case DEMANGLE_COMPONENT_UNNAMED_TYPE:
		return true;
	default:
		return add_special(output, node);
	}
}

/*
 * In a conversion operator's type, libiberty parses the arguments of a template parameter twice,
 * so each one that is nested doubles the work.
 */
static bool has_too_many_retries(const char *name)
{
	uint32_t retries = 0;

	for (const char *at = strstr(name, "cv"); at && (at = strchr(at + 1, 'T'));)
		retries += starts_with(at + 1 + strspn(at + 1, "0123456789"), "_I");
	return retries > LIMIT_MANGLED_RETRIES;
}

static bool print_short(const char *name, struct output *output)
{
	void *memory = NULL;
	struct demangle_component *tree =
		has_too_many_retries(name) ? NULL : cplus_demangle_v3_components(name, 0, &memory);

	if (!tree)
		return false;

	const bool understood = add_name(output, tree);

	free(memory);
	return understood;
}

static bool print_full(const char *name, struct output *output)
{
	if (setjmp(output->too_long))
		return true;
	return cplus_demangle_v3_callback(name, DMGL_PARAMS | DMGL_TYPES, collect, output);
}

char *demangle_full(const char *name)
{
	struct output output = { 0 };

	if (starts_with(name, "_Z") && strlen(name) <= LIMIT_MANGLED_BYTES &&
	    !has_too_many_retries(name) && print_full(name, &output))
		return text_take(&output.text);
	text_free(&output.text);
	return NULL;
}

char *demangle_short(const char *name)
{
	const size_t kept = starts_with(name, INITIALIZER_PREFIX) ? strlen(INITIALIZER_PREFIX) : 0;
	const char *mangled = name + kept;

	if ((!starts_with(mangled, "_Z") && !starts_with(mangled, "_R")) ||
	    strlen(mangled) > LIMIT_MANGLED_BYTES)
		return NULL;

	struct output output = { .last_part = kept };

	text_append(&output.text, name, kept);

	/* A legacy Rust name is valid C++ too, so Rust goes first. */
	bool done = print_rust(mangled, &output);

	if (!done && mangled[1] == 'Z') {
		output.text.length = kept;
		done = print_short(mangled, &output);
	}
	if (done && output.text.length > kept)
		return text_take(&output.text);
	text_free(&output.text);
	return NULL;
}
