# The GPU's transports for `gpuarr.distributed`, which keeps their calls from overlapping.

cimport cython
from cython.operator cimport dereference
from libcpp.memory cimport unique_ptr
from libcpp.string cimport string
from libcpp.vector cimport vector

from gpuarr._cpp cimport collectives as cpp_collectives
from gpuarr._cpp.collectives cimport Combiner
from gpuarr._cpp.core cimport Device

MOST_PEERS = cpp_collectives.kMaxPeers
PEER_CAPACITY_BYTES = cpp_collectives.kPeerCapacityBytes
NCCL_ID_BYTES = sizeof(cpp_collectives.NcclId)

cdef dict COMBINERS = {
    "sum": <int>Combiner.Sum,
    "prod": <int>Combiner.Product,
    "max": <int>Combiner.Max,
    "min": <int>Combiner.Min,
}


def make_ready(ndarray source not None, ndarray result not None):
    with nogil:
        cpp_collectives.make_ready(source.array, result.array)


@cython.final
cdef class PeerSums:
    cdef unique_ptr[cpp_collectives.PeerSums] peers

    def __cinit__(self, device):
        cdef Device target = as_device(device)
        with nogil:
            self.peers = cpp_collectives.open_peer_sums(target)

    def __dealloc__(self):
        with nogil:
            self.peers.reset()

    def handle(self):
        return <bytes>self.peers.get().handle()

    def connect(self, vector[string] handles, int rank):
        with nogil:
            self.peers.get().connect(handles, rank)

    def disconnect(self):
        with nogil:
            self.peers.get().disconnect()

    def sum(self, ndarray terms not None, ndarray result not None, double seconds):
        with nogil:
            cpp_collectives.sum_over_peers(
                dereference(self.peers), terms.array, result.array, seconds
            )


@cython.final
cdef class NcclGroup:
    cdef unique_ptr[cpp_collectives.NcclGroup] group
    cdef double seconds

    def __cinit__(self, device, string shared_id, int rank, int ranks, double seconds):
        cdef Device target = as_device(device)
        self.seconds = seconds
        with nogil:
            self.group.reset(new cpp_collectives.NcclGroup(target, shared_id, rank, ranks))

    def __dealloc__(self):
        with nogil:
            self.group.reset()

    @staticmethod
    def new_id():
        cdef string shared_id
        with nogil:
            shared_id = cpp_collectives.NcclGroup.new_id()
        return <bytes>shared_id

    def all_reduce(self, ndarray source not None, ndarray result not None, str op):
        cdef Combiner combiner = <Combiner><int>COMBINERS[op]
        with nogil:
            self.group.get().all_reduce(source.array, result.array, combiner, self.seconds)

    def reduce_scatter(self, ndarray source not None, ndarray result not None, str op):
        cdef Combiner combiner = <Combiner><int>COMBINERS[op]
        with nogil:
            self.group.get().reduce_scatter(source.array, result.array, combiner, self.seconds)

    def broadcast(self, ndarray source not None, ndarray result not None, int root):
        with nogil:
            self.group.get().broadcast(source.array, result.array, root, self.seconds)

    def all_gather(self, ndarray source not None, ndarray result not None):
        with nogil:
            self.group.get().all_gather(source.array, result.array, self.seconds)
