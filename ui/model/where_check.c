#include "ui/model/where_check.h"

/* Long enough for a trace of a million events, and short enough not to be felt after Enter. */
#define PATIENCE_NANOSECONDS 100000000

struct where_check {
	struct job job;
	struct index *index;
	char *text;
	struct expression *expression;
	struct expression_doubt doubt;
	atomic_bool is_ready;
};

static void run_check(struct job *job)
{
	struct where_check *check = CONTAINER_OF(job, struct where_check, job);

	check->doubt = expression_check(check->expression, check->index, job);
	check->is_ready = true;
	index_notify(check->index);
}

struct where_check *where_check_start(struct index *index, const char *text)
{
	struct expression *expression = NULL;

	if (text)
		error_free(expression_parse(text, index_set(index), &expression));
	if (!expression)
		return NULL;

	struct where_check *check = xmalloc(sizeof(*check));

	*check = (struct where_check){
		{ .run = run_check }, index, xstrdup(text), .expression = expression
	};
	job_start(&check->job);
	return check;
}

void where_check_free(struct where_check *check)
{
	if (!check)
		return;
	job_cancel(&check->job);
	error_free(check->doubt.error);
	expression_free(check->expression);
	free(check->text);
	free(check);
}

bool where_check_is_of(const struct where_check *check, const char *text)
{
	return check && text && !strcmp(check->text, text);
}

struct error *where_check_refusal(struct where_check *check)
{
	if (!check)
		return NULL;
	job_wait(&check->job, PATIENCE_NANOSECONDS);
	return check->is_ready && check->doubt.is_fatal ? where_check_message(check) : NULL;
}

struct error *where_check_message(struct where_check *check)
{
	struct error *error = check && check->is_ready ? check->doubt.error : NULL;

	if (error)
		check->doubt.error = NULL;
	return error;
}
