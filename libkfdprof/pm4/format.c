// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <stdarg.h>

#include <kfdprof/stream.h>

#include "common/util.h"
#include "libkfdprof/pm4/packets.h"

#define MAX_PRINTED_DWORDS 16

struct line {
	char *text;
	size_t length;
};

printf_like(2, 3) static void add(struct line *line, const char *format, ...)
{
	size_t room = KFDPROF_PACKET_TEXT_SIZE - line->length;
	va_list args;
	int length;

	va_start(args, format);
	length = vsnprintf(line->text + line->length, room, format, args);
	va_end(args);
	line->length += MIN((size_t)length, room - 1);
}

static uint64_t wide(const uint32_t *words)
{
	return words[0] | (uint64_t)words[1] << 32;
}

static void add_coordinate(struct line *line, const char *name, bool all, uint64_t value)
{
	if (all)
		add(line, " %s=*", name);
	else
		add(line, " %s=%" PRIu64, name, value);
}

static void describe_set_uconfig(struct line *line, const uint32_t *body)
{
	uint32_t reg = KP_UCONFIG_BASE + (body[0] & 0xffff);

	if (reg != KP_GRBM_GFX_INDEX) {
		add(line, " reg 0x%x", reg);
		return;
	}
	add(line, " GRBM_GFX_INDEX");
	add_coordinate(line, "se", body[1] & KP_GRBM_ALL_SES, bit_field(body[1], 23, 16));
	add_coordinate(line, "sa", body[1] & KP_GRBM_ALL_SAS, bit_field(body[1], 15, 8));
	add_coordinate(line, "inst", body[1] & KP_GRBM_ALL_INSTANCES, bit_field(body[1], 7, 0));
}

static void describe_set_sh(struct line *line, const uint32_t *body)
{
	add(line, " reg 0x%x", KP_SH_BASE + (body[0] & 0xffff));
}

static void describe_copy(struct line *line, const uint32_t *body)
{
	static const char *const sources[16] = { "reg ", "mem ", "mem ", [4] = "reg ", "" };
	uint32_t from = bit_field(body[0], 3, 0), to = bit_field(body[0], 11, 8);

	if (from == 9)
		add(line, " gpu_clock");
	else
		add(line, " %s0x%" PRIx64, sources[from] ?: "? ", wide(body + 1));
	add(line, " -> %s 0x%" PRIx64, to == 0 || to == 4 ? "reg" : "mem", wide(body + 3));
}

static void describe_event(struct line *line, const uint32_t *body)
{
	if (body[0] == KP_EVENT_CS_PARTIAL_FLUSH)
		add(line, " CS_PARTIAL_FLUSH");
}

static void describe_predicate(struct line *line, const uint32_t *body)
{
	add(line, " xcc_mask=0x%x dwords=%u", body[0] >> 24, body[0] & KP_PM4_MAX_PREDICATED);
}

static void describe_wait(struct line *line, const uint32_t *body)
{
	static const char *const functions[8] = { "?", "<", "<=", "==", "!=", ">=", ">", "?" };

	add(line, " (%s 0x%" PRIx64 " & 0x%x) %s 0x%x", body[0] & BIT(4) ? "mem" : "reg",
	    wide(body + 1), body[4], functions[body[0] & 7], body[3]);
}

static void describe_flush(struct line *line, const uint32_t *body)
{
	add(line, " 0x%" PRIx64 " bytes=0x%" PRIx64, wide(body + 3) << 8, wide(body + 1) << 8);
}

static const struct packet_kind {
	enum kp_pm4_opcode opcode;
	uint32_t least_dwords;
	const char *name;
	void (*describe)(struct line *line, const uint32_t *body);
} kinds[] = {
	{ KP_PM4_SET_UCONFIG_REG, 3, "SET_UCONFIG_REG", describe_set_uconfig },
	{ KP_PM4_COPY_DATA, 6, "COPY_DATA", describe_copy },
	{ KP_PM4_SET_SH_REG, 3, "SET_SH_REG", describe_set_sh },
	{ KP_PM4_EVENT_WRITE, 2, "EVENT_WRITE", describe_event },
	{ KP_PM4_PRED_EXEC, 2, "PRED_EXEC", describe_predicate },
	{ KP_PM4_WAIT_REG_MEM, 7, "WAIT_REG_MEM", describe_wait },
	{ KP_PM4_ACQUIRE_MEM, 7, "ACQUIRE_MEM", describe_flush },
};

static void describe(struct line *line, const uint32_t *packet, uint32_t dwords)
{
	uint32_t opcode = bit_field(packet[0], 15, 8);

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (kinds[i].opcode == opcode && dwords >= kinds[i].least_dwords) {
			add(line, "# %s", kinds[i].name);
			kinds[i].describe(line, packet + 1);
			return;
		}
	}
	add(line, "# opcode 0x%x", opcode);
}

int kfdprof_stream_format(const struct kfdprof_stream *stream, uint32_t *offset,
			  char text[KFDPROF_PACKET_TEXT_SIZE])
{
	struct line line = { .text = text };
	const uint32_t *packet;
	uint32_t dwords;

	if (*offset >= stream->dwords)
		return 0;
	packet = stream->host + *offset;
	dwords = bit_field(packet[0], 29, 16) + 2;
	if (bit_field(packet[0], 31, 30) != 3 || dwords > stream->dwords - *offset)
		return -EINVAL;

	for (uint32_t i = 0; i < MIN(dwords, MAX_PRINTED_DWORDS); i++)
		add(&line, "%08x ", packet[i]);
	if (dwords > MAX_PRINTED_DWORDS)
		add(&line, "...");
	else
		describe(&line, packet, dwords);
	*offset += dwords;
	return 1;
}
