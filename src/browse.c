#include "src/commands.h"

enum exit_status browse_run(const struct options *options)
{
	return dump_run(options);
}
