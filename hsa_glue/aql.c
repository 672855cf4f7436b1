// SPDX-License-Identifier: MIT
#include "hsa_glue/aql.h"

void kh_read_dispatch(const union kh_packet *packet, struct kfdprof_hsa_dispatch *dispatch)
{
	const hsa_kernel_dispatch_packet_t *plain = &packet->dispatch;
	const uint64_t clusters[3] = { packet->extended.clusters_x, packet->extended.clusters_y,
				       packet->extended.clusters_z };

	*dispatch = (struct kfdprof_hsa_dispatch){
		.kernel_object = plain->kernel_object,
		.kernarg_address = (uintptr_t)plain->kernarg_address,
		.grid = { plain->grid_size_x, plain->grid_size_y, plain->grid_size_z },
		.workgroup = { plain->workgroup_size_x, plain->workgroup_size_y,
			       plain->workgroup_size_z },
		.cluster = { 1, 1, 1 },
		.group_segment_size = plain->group_segment_size,
		.private_segment_size = plain->private_segment_size,
	};
	if (!kh_is_extended_dispatch(packet))
		return;
	dispatch->flags = KFDPROF_HSA_DISPATCH_EXTENDED;
	for (int axis = 0; axis < 3; axis++) {
		dispatch->cluster[axis] = packet->extended.cluster_size[axis];
		dispatch->grid[axis] =
			clusters[axis] * dispatch->cluster[axis] * dispatch->workgroup[axis];
	}
}
