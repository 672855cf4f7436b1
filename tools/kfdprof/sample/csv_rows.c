// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <inttypes.h>

#include "tools/kfdprof/sample/rows.h"

#define HOST_TRAP_COLUMNS \
	"Sample_Timestamp,Exec_Mask,Dispatch_Id,Instruction,Instruction_Comment,Correlation_Id"
#define STOCHASTIC_COLUMNS ",Wave_Issued_Instruction,Instruction_Type,Stall_Reason,Wave_Count"

static void enum_cell(char *cell, size_t size, const char *kind, const char *name)
{
	snprintf(cell, size, "\"ROCPROFILER_PC_SAMPLING_INSTRUCTION_%s_%s\",", kind, name);
	for (; *cell; cell++)
		*cell = (char)toupper(*cell);
}

void csv_names_init(struct csv_names *names)
{
	for (int i = 0; i < KFDPROF_ISSUE_TYPES; i++)
		enum_cell(names->issue_types[i], sizeof(names->issue_types[i]), "TYPE",
			  kfdprof_issue_type_name(i));
	for (int i = 0; i < KFDPROF_STALL_REASONS; i++)
		enum_cell(names->stall_reasons[i], sizeof(names->stall_reasons[i]),
			  "NOT_ISSUED_REASON", kfdprof_stall_reason_name(i));
}

void write_csv_header(struct csv *out, bool stochastic)
{
	csv_header(out, stochastic ? HOST_TRAP_COLUMNS STOCHASTIC_COLUMNS : HOST_TRAP_COLUMNS);
}

static char *format_site(const struct site *site)
{
	auto_free char *comment = NULL;
	struct csv cells = { .fd = -1 };

	if (site->source.file)
		comment = format_or_exit("%s:%" PRIu32, site->source.file, site->source.line);
	csv_text(&cells, site->text);
	csv_text(&cells, comment ?: "");
	csv_append(&cells, "", 1);
	return or_exit(cells.failed ? NULL : cells.buffer);
}

static void append_text(struct csv *out, const char *text)
{
	csv_append(out, text, strlen(text));
}

static void write_unknown_site(struct csv *out, const struct kfdprof_sample *sample)
{
	char comment[96];

	if (sample->code_id)
		snprintf(comment, sizeof(comment),
			 "No instruction in code object %" PRIu32 " at:%" PRIu64, sample->code_id,
			 sample->offset);
	else /* rocprofv3's words, which scripts may match */
		snprintf(comment, sizeof(comment),
			 "Unrecognized code object id, physical virtual address of PC:%" PRIu64,
			 sample->offset);
	csv_text(out, "");
	csv_text(out, comment);
}

void write_csv_row(struct csv *out, const struct row *row, const struct csv_names *names)
{
	const struct kfdprof_sample *sample = row->sample;

	csv_number(out, sample->timestamp);
	csv_number(out, sample->exec_mask);
	csv_number(out, sample->dispatch_id);
	if (row->site && !row->site->csv)
		row->site->csv = format_site(row->site);
	if (row->site)
		append_text(out, row->site->csv);
	else
		write_unknown_site(out, sample);
	/* No API call is traced, so this is the correlation too. */
	csv_number(out, sample->dispatch_id);
	if (names) {
		csv_number(out, sample->issued);
		append_text(out, names->issue_types[sample->issue_type]);
		append_text(out, names->stall_reasons[sample->stall_reason]);
		csv_number(out, sample->wave_count);
	}
	csv_end_row(out);
}
