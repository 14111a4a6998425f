/* Says why a comparison has no meaning in a trace, and what may have been meant. */
#include "index/query/range.h"
#include "index/select/expression_witness.h"
#include "index/select/field_names.h"
#include "lib/i18n.h"
#include "lib/span.h"

struct explainer {
	const struct witness_search *search;
	struct index *index;
	struct field_names names;
	char *left; /* as typed */
	enum gravity gravity;
};

static char *text_of(const struct explainer *explainer, const struct term *term)
{
	return xstrndup(explainer->search->expression->text + term->column, term->length);
}

/* Adds "did you mean" to @error, unless @word is NULL. */
static struct error *suggest(struct error *error, const char *prefix, const char *word)
{
	if (!word)
		return error;

	struct error *longer = error_at((size_t)error->column, _("%s; did you mean '%s%s'?"),
					error->message, prefix, word);

	error_free(error);
	return longer;
}

/* What the trace must record for a built-in word to have a value; NULL if it goes without saying.
 */
static const char *requirement_of(enum field_kind word)
{
	if (word >= FIELD_RUNNING && word <= FIELD_ASLEEP)
		return _("calls, and the switches of their tasks");
	if (word == FIELD_FUNCTION || word == FIELD_CALLER)
		return _("calls");
	if (word == FIELD_DURATION || word == FIELD_SELF)
		return _("calls that begin and end");
	if (word >= FIELD_MODULE && word <= FIELD_LINE)
		return word == FIELD_MODULE ? _("calls with their addresses")
					    : _("debug information");
	if (word >= FIELD_DRAWS)
		return _("graphics calls");
	return word >= FIELD_CONTEXT ? _("the kernel's flags") : NULL;
}

static struct error *explain_absent(struct explainer *explainer, const struct term *term)
{
	const struct field *field = term->field;
	const char *needs = field->kind < FIELD_OWN ? requirement_of(field->kind) : NULL;
	char *typed = text_of(explainer, term);
	struct error *error;

	/* Nothing is misspelt in a word that every trace can be asked for. */
	explainer->gravity = field->kind < FIELD_SELF || field->kind == FIELD_ANY ? GRAVITY_NOTE
										  : GRAVITY_ABSENT;
	if (needs)
		error = error_at(term->column, _("no event has a value for '%s', which needs %s"),
				 typed, needs);
	else if (field->kind != FIELD_OWN)
		error = error_at(term->column, _("no event has a value for '%s'"), typed);
	else
		error = error_at(term->column, _("no event has a field '%s'"), typed);
	if (field->kind < FIELD_TID && field_names_has(&explainer->names, typed))
		error = suggest(error, ".", typed);
	if (field->kind == FIELD_OWN && !field_names_has(&explainer->names, typed))
		error = suggest(error, "", field_names_nearest(&explainer->names, typed));
	free(typed);
	return error;
}

static const char *nearest_name(struct explainer *explainer, const char *typed)
{
	const struct catalog *catalog = explainer->search->expression->set->catalog;
	struct spelling spelling = { .typed = typed };
	struct summary whole = { 0 };

	range_summarize_totals(&whole, explainer->index);
	for (uint32_t id = 1; id < catalog->name_count; id++) {
		if (name_filter_has(&whole.names, id))
			spelling_consider(&spelling, catalog_name(catalog, id)->text);
	}
	summary_free(&whole);
	return spelling.best;
}

static const char *nearest_value(struct explainer *explainer, const char *typed)
{
	struct spelling spelling = { .typed = typed };
	const size_t count = explainer->names.labels.count;

	/* The flags of "A|B" one by one. The list keeps them, so that they outlive this call. */
	for (size_t i = 0; i < count; i++) {
		for (struct span rest = span_from(explainer->names.labels.items[i]); rest.length;) {
			const struct span flag = span_take_until(&rest, '|');

			spelling_consider(&spelling, *ARRAY_ADD(&explainer->names.labels) =
							     xstrndup(flag.data, flag.length));
		}
	}
	for (size_t i = 0;
	     !explainer->search->comparison->literal.is_quoted && i < explainer->names.fields.count;
	     i++)
		spelling_consider(&spelling, explainer->names.fields.items[i]);
	return spelling.best;
}

static struct error *explain_name(struct explainer *explainer)
{
	const struct comparison *comparison = explainer->search->comparison;
	const enum field_kind word = term_word(comparison->left);
	const char *typed = comparison->literal.text;

	explainer->gravity = GRAVITY_NOTE;
	if (comparison->relation >= RELATION_GLOB)
		return error_at(comparison->column, _("no event's %s matches '%s'"),
				explainer->left, typed);

	struct error *error =
		error_at(comparison->column, _("no event's %s is '%s'"), explainer->left, typed);
	const char *near = word <= FIELD_FUNCTION || word == FIELD_CALLER
				   ? nearest_name(explainer, typed)
				   : nearest_value(explainer, typed);
	char *other = NULL;

	if (near && !strchr(typed, '*'))
		return suggest(error, "", near);
	if (word == FIELD_FUNCTION && !strchr(typed, '*') &&
	    field_names_has(&explainer->names, explainer->left)) {
		error->column = (int32_t)comparison->left->column;
		return suggest(error, ".", explainer->left);
	}
	if (strchr(typed, '*'))
		other = xasprintf("%s ~ \"%s\"", explainer->left, typed);
	else if (word == FIELD_CONTEXT)
		other = xstrdup(strstr(typed, "soft")  ? "softirq"
				: strstr(typed, "irq") ? "hardirq"
						       : "task");
	else if (!comparison->literal.is_quoted && field_kind_of(typed) != FIELD_OWN)
		other = xasprintf("(%s)", typed);
	else if (word == FIELD_FILE || word == FIELD_MODULE || word == FIELD_TASK)
		other = xasprintf("%s ~ \"*%s*\"", explainer->left, typed);
	error = suggest(error, "", other);
	free(other);
	return error;
}

static struct error *explain_number(struct explainer *explainer, uint32_t sightings)
{
	const struct comparison *comparison = explainer->search->comparison;
	const struct literal *literal = &comparison->literal;
	const size_t column = comparison->column;

	if (literal->is_number && (literal->negative || !literal->is_real) &&
	    !(sightings & SAW_REAL)) {
		explainer->gravity = GRAVITY_NOTE;
		return error_at(column, _("'%s' is unsigned, and so never negative"),
				explainer->left);
	}
	if (literal->is_number && !(sightings & SAW_REAL)) {
		explainer->gravity = GRAVITY_NOTE;
		return error_at(column, _("'%s' is a whole number, and no event shows it as %s"),
				explainer->left, literal->text);
	}
	if (sightings & SAW_REAL && (literal->is_number || comparison->relation >= RELATION_BITS))
		return error_at(column, _("'%s' is a real number: compare it with ==, < or >"),
				explainer->left);
	if (relation_is_order(comparison->relation))
		return suggest(error_at(column,
					_("'%s' is a number, and '%s' is neither a number nor a "
					  "field of its events"),
					explainer->left, literal->text),
			       "", nearest_value(explainer, literal->text));
	if (sightings & SAW_LABEL || (literal->is_address && sightings & SAW_NUMBER))
		explainer->gravity = GRAVITY_NOTE;
	return suggest(error_at(column,
				sightings & SAW_LABEL
					? _("no event shows '%s' as '%s'")
					: _("'%s' is a number, and no event shows it as '%s'"),
				explainer->left, literal->text),
		       "", nearest_value(explainer, literal->text));
}

static struct error *explain_field(struct explainer *explainer, const struct field_use *use)
{
	if (!use->sightings)
		return explain_absent(explainer, use->term);
	if (!use->is_operand || use->sightings & (SAW_NUMBER | SAW_REAL))
		return NULL;

	char *typed = text_of(explainer, use->term);
	struct error *error = error_at(use->term->column,
				       _("'%s' is not a number, which arithmetic needs"), typed);

	free(typed);
	return error;
}

static struct error *explain_terms(struct explainer *explainer, uint32_t left, uint32_t right)
{
	const struct comparison *comparison = explainer->search->comparison;
	const uint32_t numbers = SAW_NUMBER | SAW_REAL;
	const bool types_fit = (left & numbers && right & numbers) || left & right & SAW_TEXT;
	char *typed = text_of(explainer, comparison->right);
	struct error *error = error_at(comparison->column,
				       types_fit ? _("no event has values for both '%s' and '%s'")
						 : _("'%s' and '%s' are of different types"),
				       explainer->left, typed);

	explainer->gravity = types_fit ? GRAVITY_ABSENT : GRAVITY_NONSENSE;
	free(typed);
	return error;
}

static struct error *explain(struct explainer *explainer)
{
	const struct witness_search *search = explainer->search;
	const struct comparison *comparison = search->comparison;
	const bool may_be_text = comparison->reading == READING_EITHER;
	bool has_right = comparison->reading != READING_LITERAL;
	uint32_t sightings[2] = { SAW_NUMBER, SAW_NUMBER }; /* of the left and the right */

	for (size_t i = 0; i < search->fields.count; i++) {
		const struct field_use *use = &search->fields.items[i];
		struct error *error =
			use->is_right && may_be_text ? NULL : explain_field(explainer, use);

		if (error)
			return error;
		has_right &= !use->is_right || use->sightings;
		if (!use->is_operand)
			sightings[use->is_right] = use->sightings;
	}
	if (comparison->left->kind != TERM_FIELD && !has_right) {
		explainer->gravity = GRAVITY_ABSENT;
		return error_at(comparison->left->column, _("no event has a value for '%s'"),
				explainer->left);
	}
	if (has_right && !(may_be_text && sightings[0] & SAW_LABEL))
		return explain_terms(explainer, sightings[0], sightings[1]);
	if (sightings[0] & (SAW_NUMBER | SAW_REAL))
		return explain_number(explainer, sightings[0]);
	if (!(sightings[0] & SAW_TEXT))
		return error_at(comparison->left->column,
				_("'%s' has members or elements: name one of them"),
				explainer->left);
	if (comparison->literal.cpus ||
	    (comparison->literal.is_number && comparison->relation > RELATION_UNEQUAL))
		return error_at(comparison->column,
				_("'%s' is text, and cannot be compared so with %s"),
				explainer->left, comparison->literal.text);
	return explain_name(explainer);
}

struct error *witness_explain(const struct witness_search *search, struct index *index,
			      enum gravity *gravity)
{
	struct explainer explainer = { search, index, .gravity = GRAVITY_NONSENSE };

	explainer.left = text_of(&explainer, search->comparison->left);
	field_names_gather(&explainer.names, index, 0);

	struct error *error = explain(&explainer);

	*gravity = explainer.gravity;
	field_names_free(&explainer.names);
	free(explainer.left);
	return error;
}
