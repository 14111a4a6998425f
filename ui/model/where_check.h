/* Checks the expression of --where against the trace, without keeping a key waiting. */
#pragma once

#include "index/select/expression_check.h"

struct where_check;

/* Starts checking a copy of @text. Returns NULL if @text is NULL or does not parse. */
struct where_check *where_check_start(struct index *index, const char *text);

/* Cancels it if need be. Takes NULL. */
void where_check_free(struct where_check *check);

/* Whether @check, which may be NULL, is of @text. */
bool where_check_is_of(const struct where_check *check, const char *text);

/*
 * Waits a moment, and returns the error, with its column, if the expression is then known to have
 * no meaning. Takes NULL.
 */
struct error *where_check_refusal(struct where_check *check);

/* Returns, once, what the finished check has to say; else NULL. Never waits. Takes NULL. */
struct error *where_check_message(struct where_check *check);
