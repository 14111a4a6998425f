/* Content that a job makes from the browser's selection, anew whenever that changes. */
#pragma once

#include "ui/model/context.h"

/* Zero is right to start with. Reset it before freeing what it fills. */
struct async_result {
	struct job job;
	struct index *index; /* this and `selection` are for the job to read */
	struct selection selection;
	struct jobs *jobs;
	uint64_t version;
	bool ready;
};

enum readiness {
	READY_NOT_YET,
	READY_JUST_NOW,
	READY_BEFORE,
};

/* Starts @run if the content is out of date, and collects it when it is done. */
enum readiness async_result_update(struct async_result *result, struct ui_context *ui,
				   void (*run)(struct job *job));

/* Stops the job, and makes the content out of date. */
void async_result_reset(struct async_result *result);

/* Takes Enter while there is no content, to start again after Esc. Returns whether it did. */
bool async_result_act(struct async_result *result, enum action action);
