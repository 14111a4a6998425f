#include "index/query/interrupt.h"
#include "index/select/event_sample.h"
#include "index/select/expression_witness.h"
#include "index/select/scan.h"
#include "lib/i18n.h"

struct checker {
	struct event_sample sample;
	struct expression *expression;
	struct job *job;
	ARRAY(struct witness_search) searches;
	struct comparison lone_value; /* stands for a formula that is no condition */
};

/* One value of a comparison's left side, on trial. */
struct meaning_test {
	const struct witness_search *search;
	struct field_source *source;
	bool has_meaning;
};

/* Whether a word's values are names, so that one which never occurs is likely a mistake. */
static bool holds_names(enum field_kind word)
{
	return word == FIELD_NAME || word == FIELD_FUNCTION || word == FIELD_CALLER ||
	       word == FIELD_MODULE || word == FIELD_FILE || word == FIELD_TASK ||
	       word == FIELD_CONTEXT;
}

static bool text_has_meaning(const struct meaning_test *test, const struct value *value)
{
	const struct comparison *comparison = test->search->comparison;
	const struct literal *literal = &comparison->literal;
	const enum field_kind word = term_word(comparison->left);
	const enum relation relation = comparison->relation;

	if (literal->cpus ||
	    (literal->is_number && !literal->is_quoted && relation > RELATION_UNEQUAL))
		return false;
	for (enum event_context context = CONTEXT_TASK;
	     word == FIELD_CONTEXT && context <= CONTEXT_NMI; context++) {
		if (!strcmp(literal->text, context_name(context)))
			return true;
	}

	/* Any text could occur, but a bare word may be a misspelt field, and "a*" a glob. */
	const bool must_occur = holds_names(word) || comparison->is_ambiguous ||
				(relation_is_equality(relation) && strchr(literal->text, '*'));

	if (!must_occur || relation_is_order(relation) || relation == RELATION_NOT_REGEX)
		return true;
	return compare_with_literal(comparison, test->search->expression->set, test->source,
				    value) != (relation == RELATION_UNEQUAL);
}

static bool integer_has_meaning(const struct meaning_test *test, const struct value *value)
{
	const struct comparison *comparison = test->search->comparison;
	const struct literal *literal = &comparison->literal;
	const enum relation relation = comparison->relation;
	const bool wants_negative =
		(literal->negative &&
		 (relation_is_equality(relation) || relation == RELATION_AT_MOST)) ||
		(relation == RELATION_LESS &&
		 (literal->negative || (!literal->magnitude && !literal->is_real)));
	const bool wants_fraction = literal->is_real && !relation_is_order(relation) &&
				    (relation == RELATION_BITS || strchr(literal->text, ',') ||
				     literal->real != __builtin_floor(literal->real));

	if (relation >= RELATION_GLOB || literal->cpus)
		return true;
	if (literal->is_number && !wants_fraction &&
	    (!wants_negative || value->kind == VALUE_SIGNED))
		return true;
	return !relation_is_order(relation) &&
	       literal_facts(comparison, test->search->expression->set, test->source, value);
}

static bool try_meaning(void *context, const struct value *value)
{
	struct meaning_test *test = context;
	const struct comparison *comparison = test->search->comparison;

	if (comparison->relation == RELATION_SET || term_word(comparison->left) == FIELD_ANY)
		test->has_meaning = true;
	else if (value->kind == VALUE_STRING)
		test->has_meaning = text_has_meaning(test, value);
	else if (value->kind == VALUE_REAL)
		test->has_meaning =
			comparison->literal.is_number && comparison->relation < RELATION_BITS;
	else if (!value_is_number(value))
		test->has_meaning = !strcmp(comparison->literal.text, "NULL") ||
				    !strcmp(comparison->literal.text, "0");
	else
		test->has_meaning = integer_has_meaning(test, value);
	return test->has_meaning;
}

static bool note_sighting(void *context, const struct value *value)
{
	struct field_use *use = context;
	const uint32_t seen =
		(value->label ? SAW_LABEL : 0) | (value->kind == VALUE_STRING ? SAW_TEXT
						  : value->kind == VALUE_REAL ? SAW_REAL
						  : value_is_number(value)    ? SAW_NUMBER
									      : SAW_NEST);

	if (seen & ~atomic_load_explicit(&use->sightings, memory_order_relaxed))
		use->sightings |= seen;
	return false;
}

static bool is_witness(struct probe *probe, struct field_source *source)
{
	struct witness_search *search = CONTAINER_OF(probe, struct witness_search, probe);
	const struct comparison *comparison = search->comparison;
	const struct trace_set *set = search->expression->set;
	struct meaning_test test = { search, source, false };

	if (comparison->reading != READING_TERM)
		term_visit(comparison->left, set, source, try_meaning, &test);
	if (test.has_meaning || (comparison->reading != READING_LITERAL &&
				 comparison_terms_meet(comparison, set, source)))
		return true;
	for (size_t i = 0; i < search->fields.count; i++)
		field_visit(search->fields.items[i].term->field, set, source, note_sighting,
			    &search->fields.items[i]);
	return false;
}

/* An expression that selects the witnesses of a search. It owns nothing, and must not be moved. */
struct witness_filter {
	struct expression expression;
	struct term all, scope, probe;
};

static void witness_filter_init(struct witness_filter *filter, struct witness_search *search)
{
	*filter = (struct witness_filter){
		.expression = { .set = search->expression->set,
				.root = &filter->all,
				.needs_whole_index = search->expression->needs_whole_index,
				.is_bound = true },
		.all = { .kind = TERM_ALL, .first_child = &filter->probe },
		.probe = { .kind = TERM_PROBE, .probe = &search->probe },
	};
	if (search->scope) {
		filter->scope = *search->scope;
		filter->scope.next = &filter->probe;
		filter->all.first_child = &filter->scope;
	}
}

static void list_fields(struct witness_search *search, const struct term *term, bool is_operand,
			bool is_right)
{
	if (term->kind == TERM_FIELD)
		*ARRAY_ADD(&search->fields) = (struct field_use){ term, is_operand, is_right, 0 };
	for (const struct term *child = term->first_child; child && term->kind < TERM_COMPARISON;
	     child = child->next)
		list_fields(search, child, true, is_right);
}

/* Whether @term picks events by name, so that the rest of its "&&" is about those alone. */
static bool is_scope(const struct term *term)
{
	const struct comparison *comparison =
		term->kind == TERM_COMPARISON ? term->comparison : NULL;

	return comparison && comparison->reading == READING_LITERAL &&
	       term_word(comparison->left) <= FIELD_FUNCTION &&
	       (comparison->relation == RELATION_EQUAL || comparison->relation == RELATION_GLOB ||
		comparison->relation == RELATION_REGEX);
}

static void list_searches(struct checker *checker, const struct term *term,
			  const struct term *scope);

static void add_search(struct checker *checker, const struct comparison *comparison,
		       const struct term *scope)
{
	struct witness_search *search = ARRAY_ADD(&checker->searches);

	*search = (struct witness_search){
		{ is_witness }, checker->expression, comparison, .scope = scope
	};
	list_fields(search, comparison->left, false, false);
	if (comparison->reading != READING_LITERAL)
		list_fields(search, comparison->right, false, true);
	list_searches(checker, comparison->left, scope);
	if (comparison->reading == READING_TERM)
		list_searches(checker, comparison->right, scope);
}

static void list_searches(struct checker *checker, const struct term *term,
			  const struct term *scope)
{
	const struct term *own = NULL;

	if (term->kind == TERM_COMPARISON)
		add_search(checker, term->comparison, scope);
	for (const struct term *child = term->first_child; term->kind == TERM_ALL && child && !own;
	     child = child->next)
		own = is_scope(child) ? child : NULL;
	for (const struct term *child = term->first_child; child; child = child->next)
		list_searches(checker, child, own && child != own ? own : scope);
}

static bool search_sample(struct event_sample *sample, struct field_source *source)
{
	struct checker *checker = CONTAINER_OF(sample, struct checker, sample);
	bool is_open = false;

	for (size_t i = 0; i < checker->searches.count; i++) {
		struct witness_search *search = &checker->searches.items[i];
		struct witness_filter filter;

		if (search->is_found)
			continue;
		witness_filter_init(&filter, search);
		search->is_found = expression_matches(&filter.expression, source);
		is_open |= !search->is_found;
	}
	return is_open && !job_cancelled(checker->job);
}

struct witness_scan {
	struct scan scan;
	bool is_found;
};

static bool stop_at_witness(struct scan *scan, struct piece *piece)
{
	return !(CONTAINER_OF(scan, struct witness_scan, scan)->is_found = piece->matches);
}

static bool scan_for(const struct checker *checker, struct expression *where)
{
	struct witness_scan search = { .scan = { .set = where->set,
						 .index = checker->sample.index,
						 .selection = SELECTION_ALL,
						 .job = checker->job,
						 .deliver = stop_at_witness } };

	search.scan.selection.filter.where = where;
	scan_run(&search.scan);
	return search.is_found || job_cancelled(checker->job);
}

static bool scan_for_witness(const struct checker *checker, struct witness_search *search)
{
	struct comparison equal = *search->comparison;
	struct term name = { .kind = TERM_COMPARISON, .comparison = &equal };
	struct witness_filter filter;

	witness_filter_init(&filter, search);
	equal.relation = equal.relation == RELATION_UNEQUAL ? RELATION_EQUAL : equal.relation;
	/* A test of the name finds its own witness, and lets the scan skip what lacks the name. */
	if (is_scope(&name)) {
		filter.probe = name;
		if (term_word(equal.left) == FIELD_NAME || !search->scope)
			search->fields.items[0].sightings |= SAW_TEXT;
	}
	return scan_for(checker, &filter.expression);
}

/* Returns NULL if there is a witness after all. */
static struct error *investigate(const struct checker *checker, struct witness_search *search,
				 enum gravity *gravity)
{
	const struct term *scope = search->scope;

	if (search->is_found || scan_for_witness(checker, search))
		return NULL;

	struct error *error = witness_explain(search, checker->sample.index, gravity);

	search->scope = NULL;
	if (scope && scan_for_witness(checker, search)) {
		char *where = xasprintf(_("where %.*s"), (int)scope->length,
					checker->expression->text + scope->column);

		*gravity = GRAVITY_NOTE;
		error = error_prefix(error, where);
		free(where);
	} else if (scope) {
		error_free(error);
		error = witness_explain(search, checker->sample.index, gravity);
	}
	return error;
}

/* "cpu == 010" is how a row shows CPU 10, but C's notation makes it 8. */
static struct error *check_octal(const struct comparison *comparison)
{
	const struct literal *literal = &comparison->literal;
	const struct field *field =
		comparison->left->kind == TERM_FIELD ? comparison->left->field : NULL;

	if (!field || !field->path.count || !strstr(field->path.items[0].name, "cpu") ||
	    comparison->reading != READING_LITERAL || !literal->is_number || literal->is_real ||
	    literal->hex || *literal->text != '0' || literal->magnitude < 8)
		return NULL;
	return error_at(comparison->column,
			_("%s is an octal number; for CPU %s, leave out the zeros"), literal->text,
			literal->text + strspn(literal->text, "0"));
}

static struct expression_doubt judge(struct checker *checker)
{
	const struct expression *expression = checker->expression;
	ARRAY(const struct comparison *) absent = { 0 };
	struct error *first_note = NULL, *first_absent = NULL, *nonsense = NULL;

	for (size_t i = 0; i < checker->searches.count && !nonsense; i++) {
		struct witness_search *search = &checker->searches.items[i];
		enum gravity gravity = GRAVITY_NOTE;
		struct error *error = investigate(checker, search, &gravity);
		struct error **first = gravity == GRAVITY_NOTE	   ? &first_note
				       : gravity == GRAVITY_ABSENT ? &first_absent
								   : &nonsense;

		if (gravity == GRAVITY_ABSENT)
			*ARRAY_ADD(&absent) = search->comparison;
		error = error ? error : check_octal(search->comparison);
		if (*first)
			error_free(error);
		else
			*first = error;
	}

	const struct expression_doubt doubt = {
		nonsense       ? nonsense
		: first_absent ? first_absent
			       : first_note,
		nonsense || (first_absent && (expression->root->kind < TERM_COMPARISON ||
					      !expression_can_match_without(
						      expression, absent.items, absent.count))),
	};

	if (first_absent != doubt.error)
		error_free(first_absent);
	if (first_note != doubt.error)
		error_free(first_note);
	free(absent.items);
	return doubt;
}

struct expression_doubt expression_check(struct expression *expression, struct index *index,
					 struct job *job)
{
	struct checker checker = { { index, .visit = search_sample },
				   expression,
				   job,
				   .lone_value = { .left = expression->root, .mask = UINT64_MAX } };
	struct expression_doubt doubt = { 0 };

	if (expression->needs_whole_index && !wait_for_index(index, job))
		return doubt;
	expression_bind(expression, index);
	if (expression->root->kind < TERM_COMPARISON)
		add_search(&checker, &checker.lone_value, NULL);
	else
		list_searches(&checker, expression->root, NULL);
	event_sample_run(&checker.sample);
	doubt = judge(&checker);
	for (size_t i = 0; i < checker.searches.count; i++)
		free(checker.searches.items[i].fields.items);
	free(checker.searches.items);
	if (!job_cancelled(job))
		return doubt;
	error_free(doubt.error);
	return (struct expression_doubt){ 0 };
}
