/* The result of a search that may have to wait for other work. */
#pragma once

enum found {
	FOUND,
	FOUND_NONE,
	FOUND_PENDING, /* ask again later */
};
