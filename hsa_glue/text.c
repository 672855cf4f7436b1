// SPDX-License-Identifier: MIT
#include <kfdprof/hsa_text.h>

#include <inttypes.h>
#include <stdarg.h>

#include "common/util.h"
#include "hsa_glue/aql.h"

#define name_in(names, value) ((value) < ARRAY_SIZE(names) ? (names)[value] : NULL)

const char *kfdprof_hsa_status_name(uint32_t status)
{
#define STATUS(name) { HSA_STATUS_##name, "HSA_STATUS_" #name }
	/* AMD's own are given by number, since older headers lack some. */
#define AMD_STATUS(number, name)            \
	{                                   \
		number, "HSA_STATUS_" #name \
	}
	static const struct {
		uint32_t status;
		const char *name;
	} names[] = {
		STATUS(SUCCESS),
		STATUS(INFO_BREAK),
		STATUS(ERROR),
		STATUS(ERROR_INVALID_ARGUMENT),
		STATUS(ERROR_INVALID_QUEUE_CREATION),
		STATUS(ERROR_INVALID_ALLOCATION),
		STATUS(ERROR_INVALID_AGENT),
		STATUS(ERROR_INVALID_REGION),
		STATUS(ERROR_INVALID_SIGNAL),
		STATUS(ERROR_INVALID_QUEUE),
		STATUS(ERROR_OUT_OF_RESOURCES),
		STATUS(ERROR_INVALID_PACKET_FORMAT),
		STATUS(ERROR_RESOURCE_FREE),
		STATUS(ERROR_NOT_INITIALIZED),
		STATUS(ERROR_REFCOUNT_OVERFLOW),
		STATUS(ERROR_INCOMPATIBLE_ARGUMENTS),
		STATUS(ERROR_INVALID_INDEX),
		STATUS(ERROR_INVALID_ISA),
		STATUS(ERROR_INVALID_ISA_NAME),
		STATUS(ERROR_INVALID_CODE_OBJECT),
		STATUS(ERROR_INVALID_EXECUTABLE),
		STATUS(ERROR_FROZEN_EXECUTABLE),
		STATUS(ERROR_INVALID_SYMBOL_NAME),
		STATUS(ERROR_VARIABLE_ALREADY_DEFINED),
		STATUS(ERROR_VARIABLE_UNDEFINED),
		STATUS(ERROR_EXCEPTION),
		STATUS(ERROR_INVALID_CODE_SYMBOL),
		STATUS(ERROR_INVALID_EXECUTABLE_SYMBOL),
		STATUS(ERROR_INVALID_FILE),
		STATUS(ERROR_INVALID_CODE_OBJECT_READER),
		STATUS(ERROR_INVALID_CACHE),
		STATUS(ERROR_INVALID_WAVEFRONT),
		STATUS(ERROR_INVALID_SIGNAL_GROUP),
		STATUS(ERROR_INVALID_RUNTIME_STATE),
		STATUS(ERROR_FATAL),
		AMD_STATUS(40, ERROR_INVALID_MEMORY_POOL),
		AMD_STATUS(41, ERROR_MEMORY_APERTURE_VIOLATION),
		AMD_STATUS(42, ERROR_ILLEGAL_INSTRUCTION),
		AMD_STATUS(43, ERROR_MEMORY_FAULT),
		AMD_STATUS(44, CU_MASK_REDUCED),
		AMD_STATUS(45, ERROR_OUT_OF_REGISTERS),
		AMD_STATUS(46, ERROR_RESOURCE_BUSY),
		AMD_STATUS(47, ERROR_NOT_SUPPORTED),
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (names[i].status == status)
			return names[i].name;
	return NULL;
}

const char *kfdprof_hsa_packet_type_name(uint32_t type)
{
	static const char *const names[] = { "vendor",	    "invalid",	      "kernel_dispatch",
					     "barrier_and", "agent_dispatch", "barrier_or" };

	return name_in(names, type);
}

const char *kfdprof_hsa_fence_scope_name(uint32_t scope)
{
	static const char *const names[] = { "none", "agent", "system" };

	return name_in(names, scope);
}

const char *kfdprof_hsa_condition_name(uint32_t condition)
{
	static const char *const names[] = { "eq", "ne", "lt", "gte" };

	return name_in(names, condition);
}

const char *kfdprof_hsa_dispatch_flag_name(uint32_t flag)
{
	static const char *const names[] = {
		[KFDPROF_HSA_DISPATCH_EXTENDED] = "extended",
		[KFDPROF_HSA_DISPATCH_SERIALIZED] = "serialized",
		[KFDPROF_HSA_DISPATCH_OVERLAPPED] = "overlapped",
		[KFDPROF_HSA_DISPATCH_ABANDONED] = "abandoned",
	};

	return name_in(names, flag);
}

printf_like(2, 3) static void append(char *text, const char *format, ...)
{
	size_t used = strlen(text);
	va_list args;

	va_start(args, format);
	vsnprintf(text + used, KFDPROF_HSA_PACKET_TEXT_SIZE - used, format, args);
	va_end(args);
}

static void append_dispatch(char *text, const union kh_packet *packet)
{
	struct kfdprof_hsa_dispatch d;

	kh_read_dispatch(packet, &d);
	append(text, " grid=%" PRIu64 "x%" PRIu64 "x%" PRIu64 " workgroup=%ux%ux%u", d.grid[0],
	       d.grid[1], d.grid[2], d.workgroup[0], d.workgroup[1], d.workgroup[2]);
	if (kh_is_extended_dispatch(packet))
		append(text, " cluster=%ux%ux%u depends=%#" PRIx64, d.cluster[0], d.cluster[1],
		       d.cluster[2], packet->extended.dependency.handle);
	append(text, " lds=%u scratch=%u kernel=%#" PRIx64 " kernarg=%#" PRIx64,
	       d.group_segment_size, d.private_segment_size, d.kernel_object, d.kernarg_address);
}

static void append_barrier(char *text, const union kh_packet *packet)
{
	const char *separator = " depends=";

	for (size_t i = 0; i < ARRAY_SIZE(packet->barrier.dep_signal); i++) {
		if (!packet->barrier.dep_signal[i].handle)
			continue;
		append(text, "%s%#" PRIx64, separator, packet->barrier.dep_signal[i].handle);
		separator = ",";
	}
}

static void append_agent_dispatch(char *text, const union kh_packet *packet)
{
	append(text, " function=%u result=%#" PRIxPTR, packet->agent.type,
	       (uintptr_t)packet->agent.return_address);
	for (size_t i = 0; i < ARRAY_SIZE(packet->agent.arg); i++)
		append(text, "%s%#" PRIx64, i ? "," : " arguments=", packet->agent.arg[i]);
}

static void append_pm4(char *text, const union kh_packet *packet)
{
	append(text, " address=%#" PRIx64 " dwords=%" PRIu64,
	       bit_field(packet->words[3], 15, 0) << 32 | packet->words[2],
	       bit_field(packet->words[4], 19, 0));
}

static void append_barrier_value(char *text, const union kh_packet *packet)
{
	append(text, " depends=%#" PRIx64 " mask=%#" PRIx64 " condition=%s value=%" PRId64,
	       packet->barrier_value.signal.handle, (uint64_t)packet->barrier_value.mask,
	       kfdprof_hsa_condition_name(packet->barrier_value.condition) ?: "unknown",
	       packet->barrier_value.value);
}

static void append_marker(char *text, const union kh_packet *packet)
{
	append(text, " callback=%#" PRIxPTR, (uintptr_t)packet->marker.callback);
}

static void append_words(char *text, const union kh_packet *packet)
{
	for (size_t i = 0; i < ARRAY_SIZE(packet->words); i++)
		append(text, "%s%08x", i ? "," : " dwords=", packet->words[i]);
}

static const struct form {
	uint8_t type;
	uint8_t format; /* of a vendor packet */
	bool has_signal;
	const char *name; /* NULL for that of the type */
	void (*append_body)(char *text, const union kh_packet *packet);
} forms[] = {
	{ HSA_PACKET_TYPE_KERNEL_DISPATCH, 0, true, NULL, append_dispatch },
	{ HSA_PACKET_TYPE_BARRIER_AND, 0, true, NULL, append_barrier },
	{ HSA_PACKET_TYPE_BARRIER_OR, 0, true, NULL, append_barrier },
	{ HSA_PACKET_TYPE_AGENT_DISPATCH, 0, true, NULL, append_agent_dispatch },
	{ HSA_PACKET_TYPE_VENDOR_SPECIFIC, KH_FORMAT_PM4, true, "pm4", append_pm4 },
	{ HSA_PACKET_TYPE_VENDOR_SPECIFIC, KH_FORMAT_BARRIER_VALUE, true, "barrier_value",
	  append_barrier_value },
	{ HSA_PACKET_TYPE_VENDOR_SPECIFIC, KH_FORMAT_EXTENDED_DISPATCH, true, "extended_dispatch",
	  append_dispatch },
	{ HSA_PACKET_TYPE_VENDOR_SPECIFIC, KH_FORMAT_MARKER, false, "marker", append_marker },
};

static const struct form *form_of(const union kh_packet *packet)
{
	static const struct form unknown = { .append_body = append_words };

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
		if (forms[i].type == kh_packet_type(packet) &&
		    (!forms[i].format || forms[i].format == packet->format))
			return &forms[i];
	return &unknown;
}

static const char *scope_at(uint16_t header, unsigned int shift)
{
	return kfdprof_hsa_fence_scope_name(bit_field(header, shift + 1, shift)) ?: "unknown";
}

const char *kfdprof_hsa_packet_text(const void *packet, char text[KFDPROF_HSA_PACKET_TEXT_SIZE])
{
	union kh_packet copy;
	const struct form *form;

	memcpy(&copy, packet, sizeof(copy));
	form = form_of(&copy);
	*text = '\0';
	append(text, "%s%s acquire=%s release=%s",
	       form->name ?: kfdprof_hsa_packet_type_name(kh_packet_type(&copy)) ?: "unknown",
	       copy.header & BIT(HSA_PACKET_HEADER_BARRIER) ? " barrier" : "",
	       scope_at(copy.header, HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE),
	       scope_at(copy.header, HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE));
	form->append_body(text, &copy);
	if (form->has_signal)
		append(text, " signal=%#" PRIx64, copy.completion_signal.handle);
	return text;
}
