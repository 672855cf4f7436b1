// SPDX-License-Identifier: MIT
#include <inttypes.h>

#include <kfdprof/target.h>

#include "tools/kfdprof/decode/decoded.h"

static const char *consequence(enum kfdprof_att_problem problem)
{
	switch (problem) {
	case KFDPROF_ATT_LOST:
		return "; the waves that were running then are not reliable";
	case KFDPROF_ATT_CUT_SHORT:
		return "; the trace was cut off, or its buffer filled";
	case KFDPROF_ATT_WRONG_CODE:
		return "; the rest of such a wave has no addresses. Is this the code that ran?";
	default:
		return "";
	}
}

static void report_missing_code(const struct decoded *decoded)
{
	const struct kfdprof_att_summary *summary = decoded->summary;
	const struct kfdprof_att_pc *pc = &decoded->missing_code;
	auto_free char *advice = NULL;

	if (pc->code_id)
		advice = format_or_exit("give code object %" PRIu64 " with --code FILE",
					pc->code_id);
	else if (pc->address)
		advice = format_or_exit("give the code at 0x%" PRIx64
					" with --code FILE@LOAD_ADDRESS",
					pc->address);
	warnx("%s: %" PRIu64 " of %" PRIu64 " instructions have no address: %s",
	      decoded->file->path, summary->insts - summary->stitched, summary->insts,
	      advice ?: "their code was not given, or the trace does not say where they ran");
}

static void report_incident(const struct decoded *decoded, enum kfdprof_att_problem problem)
{
	const struct kfdprof_att_incident *incident = &decoded->summary->problems[problem];
	auto_free char *times = NULL;

	if (incident->count > 1)
		times = format_or_exit("%" PRIu64 " times, first ", incident->count);
	warnx("%s: %s (%sat clock %" PRId64 ", by byte %" PRIu64 ")%s", decoded->file->path,
	      kfdprof_att_problem_text(problem), times ?: "", incident->time, incident->offset,
	      consequence(problem));
}

uint32_t misfit_target(const struct inputs *inputs, const struct decoded *decoded)
{
	uint32_t target = 0;

	list_for_each(file, &inputs->given) {
		target = kfdprof_code_info(file->code)->target;
		if (!target || target / 10000 == decoded->summary->family / 10000)
			return 0;
	}
	return target;
}

/* Code of another generation can only give nonsense, so one such file alone is an error. */
static bool has_fitting_code(const struct inputs *inputs, const struct decoded *decoded)
{
	uint32_t target = misfit_target(inputs, decoded);
	char name[KFDPROF_TARGET_NAME_SIZE];

	if (target)
		warnx("%s: the trace is from a gfx%" PRIu32 " GPU, but the code is for %s",
		      decoded->file->path, decoded->summary->family / 10000,
		      kfdprof_target_name(target, name));
	return !target;
}

bool report_problems(const struct inputs *inputs, const struct decoded *decoded, bool code_matters)
{
	const struct kfdprof_att_summary *summary = decoded->summary;

	if (decoded->error.code || !summary->size) {
		warnx("%s: %s", decoded->file->path,
		      decoded->error.code ? decoded->error.message : "the file is empty");
		return false;
	}
	if (!has_fitting_code(inputs, decoded))
		return false;
	for (enum kfdprof_att_problem problem = 0; problem < KFDPROF_ATT_PROBLEMS; problem++) {
		if (!summary->problems[problem].count)
			continue;
		if (problem == KFDPROF_ATT_NO_CODE && code_matters)
			report_missing_code(decoded);
		else if (problem < KFDPROF_ATT_NO_CODE || code_matters)
			report_incident(decoded, problem);
	}
	if (summary->decoded < summary->size)
		warnx("%s: decoding stopped at byte %" PRIu64 " of %" PRIu64, decoded->file->path,
		      summary->decoded, summary->size);
	return true;
}
