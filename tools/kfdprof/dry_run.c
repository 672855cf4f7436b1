// SPDX-License-Identifier: MIT
#include "tools/kfdprof/dry_run.h"

#include <err.h>

#include <kfdprof/stream.h>

#include "common/util.h"

struct kfdprof_buffer dry_run_buffer(uint64_t gpu_address, size_t size)
{
	void *host = calloc(1, size);

	if (!host)
		err(EXIT_FAILURE, "cannot allocate %zu bytes", size);
	return (struct kfdprof_buffer){ .host = host, .gpu_address = gpu_address, .size = size };
}

void dry_run_print(const char *name, const struct kfdprof_stream *stream)
{
	char text[KFDPROF_PACKET_TEXT_SIZE];
	uint32_t offset = 0;

	printf("# %s\n", name);
	while (kfdprof_stream_format(stream, &offset, text) > 0)
		puts(text);
}

void dry_run_print_pass(const struct kfdprof_pass *pass)
{
	const struct kfdprof_program_info *info = kfdprof_program_info(pass->program);
	struct kfdprof_buffer commands = dry_run_buffer(DRY_RUN_COMMANDS, info->command_size);
	struct kfdprof_buffer results = dry_run_buffer(DRY_RUN_RESULTS, info->result_size);
	struct kfdprof_counter_streams streams;
	struct kfdprof_error error;

	if (kfdprof_program_build(pass->program, &commands, &results, &streams, &error))
		errx(EXIT_FAILURE, "%s", error.message);
	dry_run_print("start", &streams.start);
	dry_run_print("read", &streams.read);
	dry_run_print("stop", &streams.stop);
	free(commands.host);
	free(results.host);
}
