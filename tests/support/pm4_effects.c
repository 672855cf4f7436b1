// SPDX-License-Identifier: MIT
#include "tests/support/pm4_effects.h"

#include <ctype.h>
#include <inttypes.h>

#define GRBM_GFX_INDEX 0xc200
#define BROADCAST 0xe0000000
#define EVERY_XCC 0xff

struct kfdprof_stream pm4_parse(const char *text)
{
	/* Each dword takes nine characters of the text, so a copy of it is room enough. */
	uint32_t *words = (void *)text_of("%s   ", text), count = 0;
	char *end;

	while (*text) {
		if (*text == '#') {
			text = strchrnul(text, '\n');
		} else if (isspace((unsigned char)*text)) {
			text++;
		} else {
			words[count++] = strtoul(text, &end, 16);
			if (end - text != 8)
				fail_msg("not a dword: %.20s", text);
			text = end;
		}
	}
	return (struct kfdprof_stream){ .host = words, .dwords = count };
}

struct kfdprof_stream pm4_parse_section(const char *text, const char *name)
{
	const char *start = strstr(text_of("\n%s", text), text_of("\n# %s\n", name)), *end;

	if (!start) {
		fail_msg("no section \"%s\" in:\n%.2000s", name, text);
		return (struct kfdprof_stream){};
	}
	end = strstr(start + 1, "\n#") ?: strchr(start, '\0');
	return pm4_parse(text_of("%.*s", (int)(end - start), start));
}

enum kind {
	STEP,
	WRITE,
	READ
};

/* Sorted and compared as a row of numbers. */
enum {
	KIND,
	XCCS,
	INDEX,
	REGISTER,
	STEPS_BEFORE,
	CONTROL,
	DATA,
	ORDER,
	FIELD_COUNT
};

struct effect {
	uint64_t field[FIELD_COUNT];
};

struct machine {
	uint32_t xccs;
	uint32_t index[8];
	uint32_t steps;
	struct effect *effects;
	size_t count, room;
};

/* Registers that do something when written, besides holding the value. */
static bool is_trigger(uint64_t reg)
{
	return reg == 0xd808 ||					  /* CP_PERFMON_CNTL */
	       reg == 0x2e1e ||					  /* COMPUTE_THREAD_TRACE_ENABLE */
	       reg == 0xc335 || reg == 0xc336 || reg == 0xd9ec || /* SQ_THREAD_TRACE_CTRL, _MODE */
	       (reg >= 0xc340 && reg <= 0xc343);		  /* SQ_THREAD_TRACE_USERDATA_n */
}

static void record(struct machine *machine, enum kind kind, uint64_t reg, uint64_t control,
		   uint64_t data)
{
	uint32_t index = reg ? machine->index[__builtin_ctz(machine->xccs)] : 0;

	assert_int_equal(array_reserve(machine->effects, machine->room, machine->count + 1), 0);
	machine->effects[machine->count] =
		(struct effect){ { kind, machine->xccs, index, reg, machine->steps, control, data,
				   machine->count } };
	machine->count++;
	machine->steps += kind == STEP;
}

static void write_register(struct machine *machine, uint64_t reg, uint64_t source, uint64_t value)
{
	if (reg != GRBM_GFX_INDEX) {
		record(machine, is_trigger(reg) ? STEP : WRITE, reg, source, value);
		return;
	}
	for_each_set_bit(xcc, machine->xccs)
		machine->index[xcc] = value;
}

static void copy_data(struct machine *machine, const uint32_t *packet)
{
	uint64_t from = packet[2] | (uint64_t)packet[3] << 32;
	uint64_t to = packet[4] | (uint64_t)packet[5] << 32;
	uint32_t source = bit_field(packet[1], 3, 0), destination = bit_field(packet[1], 11, 8);

	if (destination == 0 || destination == 4)
		write_register(machine, to, source == 5 ? 0 : packet[1], from);
	else
		record(machine, READ, from, packet[1], to);
}

static uint64_t digest(const uint32_t *packet, uint32_t dwords)
{
	uint64_t sum = 0;

	for (uint32_t i = 1; i < dwords; i++) {
		uint64_t seed = sum ^ packet[i];

		sum = random_next(&seed);
	}
	return sum;
}

static void execute(struct machine *machine, const uint32_t *packet, uint32_t dwords)
{
	uint32_t opcode = bit_field(packet[0], 15, 8);

	if (opcode == 0x79 || opcode == 0x76) /* SET_UCONFIG_REG, SET_SH_REG */
		for (uint32_t i = 2; i < dwords; i++)
			write_register(machine,
				       (opcode == 0x79 ? 0xc000 : 0x2c00) + packet[1] + i - 2, 0,
				       packet[i]);
	else if (opcode == 0x40)
		copy_data(machine, packet);
	else if (opcode == 0x3c) /* WAIT_REG_MEM, however often it polls */
		record(machine, STEP, packet[2], opcode, digest(packet, dwords - 1));
	else
		record(machine, STEP, 0, opcode, digest(packet, dwords));
}

static void run(struct machine *machine, const struct kfdprof_stream *stream)
{
	uint32_t predicate_end = 0;

	for (size_t xcc = 0; xcc < ARRAY_SIZE(machine->index); xcc++)
		machine->index[xcc] = BROADCAST;
	for (uint32_t at = 0, dwords; at < stream->dwords; at += dwords) {
		const uint32_t *packet = stream->host + at;

		dwords = bit_field(packet[0], 29, 16) + 2;
		if (packet[0] >> 30 != 3 || at + dwords > stream->dwords ||
		    (at < predicate_end && at + dwords > predicate_end))
			fail_msg("broken packet %08x at dword %u", packet[0], at);
		if (at >= predicate_end)
			machine->xccs = EVERY_XCC;
		if (bit_field(packet[0], 15, 8) == 0x23) { /* PRED_EXEC */
			machine->xccs = packet[1] >> 24;
			predicate_end = at + dwords + bit_field(packet[1], 13, 0);
		} else {
			execute(machine, packet, dwords);
		}
	}
	for (size_t xcc = 0; xcc < ARRAY_SIZE(machine->index); xcc++) {
		machine->xccs = BIT(xcc);
		record(machine, WRITE, GRBM_GFX_INDEX, 0, machine->index[xcc]);
	}
}

static int compare_fields(const struct effect *a, const struct effect *b, size_t first, size_t end)
{
	for (size_t i = first; i < end; i++)
		if (a->field[i] != b->field[i])
			return a->field[i] < b->field[i] ? -1 : 1;
	return 0;
}

/* Steps stay in order, and so do the writes to one place. */
static int compare_effects(const void *left, const void *right)
{
	const struct effect *a = left, *b = right;
	static const size_t key_end[] = { [STEP] = XCCS, [WRITE] = STEPS_BEFORE, [READ] = ORDER };

	return compare_fields(a, b, KIND, key_end[a->field[KIND]])
		       ?: compare_fields(a, b, ORDER, FIELD_COUNT);
}

static struct machine effects_of(const struct kfdprof_stream *stream)
{
	struct machine machine = {};
	size_t kept = 0;

	run(&machine, stream);
	qsort(machine.effects, machine.count, sizeof(struct effect), compare_effects);
	for (size_t i = 0; i < machine.count; i++) {
		const struct effect *effect = &machine.effects[i];

		if (effect->field[KIND] != WRITE || i + 1 == machine.count ||
		    compare_fields(effect, effect + 1, KIND, STEPS_BEFORE))
			machine.effects[kept++] = *effect;
	}
	machine.count = kept;
	return machine;
}

static const char *describe(const struct machine *machine, size_t i)
{
	static const char *const kinds[] = { "step", "write", "read" };
	const uint64_t *field;

	if (i >= machine->count)
		return "nothing more";
	field = machine->effects[i].field;
	return text_of("%s xccs=%#" PRIx64 " index=%#" PRIx64 " register=%#" PRIx64
		       " after %" PRIu64 " steps, control=%#" PRIx64 " data=%#" PRIx64,
		       kinds[field[KIND]], field[XCCS], field[INDEX], field[REGISTER],
		       field[STEPS_BEFORE], field[CONTROL], field[DATA]);
}

const char *pm4_difference(const struct kfdprof_stream *ours, const struct kfdprof_stream *theirs)
{
	struct machine a = effects_of(ours), b = effects_of(theirs);
	const char *difference = NULL;
	size_t i = 0;

	while (i < a.count && i < b.count &&
	       !compare_fields(&a.effects[i], &b.effects[i], KIND, ORDER))
		i++;
	if (i < a.count || i < b.count)
		difference = text_of("ours:   %s\ntheirs: %s", describe(&a, i), describe(&b, i));
	free(a.effects);
	free(b.effects);
	return difference;
}

void assert_same_effects(const struct kfdprof_stream *ours, const struct kfdprof_stream *theirs)
{
	const char *difference = pm4_difference(ours, theirs);

	if (difference)
		fail_msg("the register effects differ:\n%s", difference);
	if (ours->dwords > theirs->dwords)
		fail_msg("%u dwords are more than %u", ours->dwords, theirs->dwords);
}
