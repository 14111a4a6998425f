/* Content that a job makes from the browser's selection, anew whenever that changes. */
#pragma once

#include "ui/browser.h"

/* Zero is right to start with. Cancel `job` before freeing what it fills. */
struct gathering {
	struct job job;
	struct index *index;
	struct selection selection;
	uint64_t version;
	bool ready;
};

enum gathered {
	GATHERED_NOT_YET,
	GATHERED_JUST_NOW,
	GATHERED_BEFORE,
};

/* Starts @run if the content is out of date, and collects it when it is done. */
enum gathered gathering_update(struct gathering *gathering, struct browser *browser,
			       void (*run)(struct job *job));

/* Makes the content out of date. */
void gathering_reset(struct gathering *gathering);

/* Takes Enter while there is no content, to start again after Esc. Returns whether it did. */
bool gathering_act(struct gathering *gathering, enum action action);
