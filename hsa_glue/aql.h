/* SPDX-License-Identifier: MIT */
/* AQL packets, with the vendor formats that HSA's headers lack or declare only for C++. */
#pragma once

#include <hsa/hsa.h>

#include <kfdprof/hsa_dispatch.h>

enum kh_vendor_format {
	KH_FORMAT_PM4 = 1,
	KH_FORMAT_BARRIER_VALUE = 2,
	KH_FORMAT_EXTENDED_DISPATCH = 3,
	KH_FORMAT_MARKER = 0xfe,
};

union kh_packet {
	uint32_t words[16];
	struct {
		uint16_t header;
		uint8_t format; /* of a vendor packet */
		uint8_t body[53];
		hsa_signal_t completion_signal;
	};
	hsa_kernel_dispatch_packet_t dispatch;
	hsa_agent_dispatch_packet_t agent;
	hsa_barrier_and_packet_t barrier;

	/* gfx1250. What it has in common with `dispatch` is at the same offsets. */
	struct {
		uint8_t start[3];
		uint8_t setup;
		uint16_t workgroup[4];
		uint32_t clusters_x;
		uint16_t clusters_y;
		uint16_t clusters_z;
		uint8_t cluster_size[3];
		uint8_t performance_hint;
		uint8_t as_in_dispatch[24];
		hsa_signal_t dependency;
	} extended;

	struct {
		uint64_t start;
		hsa_signal_t signal;
		int64_t value;
		int64_t mask;
		uint32_t condition;
	} barrier_value;

	/* An intercept queue consumes it, and says where the next packet goes. */
	struct {
		uint64_t start;
		void (*callback)(const union kh_packet *marker, hsa_queue_t *hardware_queue,
				 uint64_t index);
		void *data[6];
	} marker;
};

_Static_assert(sizeof(union kh_packet) == 64, "a packet has 64 bytes");
_Static_assert(offsetof(union kh_packet, extended.dependency) == 48, "see hsa_ext_amd.h");

static inline unsigned int kh_packet_type(const union kh_packet *packet)
{
	return packet->header & 0xff;
}

static inline bool kh_is_vendor_packet(const union kh_packet *packet, enum kh_vendor_format format)
{
	return kh_packet_type(packet) == HSA_PACKET_TYPE_VENDOR_SPECIFIC &&
	       packet->format == format;
}

static inline bool kh_is_extended_dispatch(const union kh_packet *packet)
{
	return kh_is_vendor_packet(packet, KH_FORMAT_EXTENDED_DISPATCH);
}

static inline bool kh_is_dispatch(const union kh_packet *packet)
{
	return kh_packet_type(packet) == HSA_PACKET_TYPE_KERNEL_DISPATCH ||
	       kh_is_extended_dispatch(packet);
}

/* What a dispatch packet of either format says; the other fields become 0. */
void kh_read_dispatch(const union kh_packet *packet, struct kfdprof_hsa_dispatch *dispatch);
