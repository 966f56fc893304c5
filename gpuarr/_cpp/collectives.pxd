from libc.stdint cimport int64_t, uint8_t
from libcpp.memory cimport unique_ptr
from libcpp.string cimport string
from libcpp.vector cimport vector

from gpuarr._cpp.array cimport Array
from gpuarr._cpp.core cimport Device
from gpuarr._cpp.errors cimport raise_error


cdef extern from "array/collectives.hpp" namespace "gpuarr" nogil:
    const int kMaxPeers
    const int64_t kPeerCapacityBytes

    cppclass NcclId "gpuarr::vendor::NcclId":
        pass

    void make_ready(const Array&, const Array&) except +raise_error

    cppclass PeerSums:
        string handle() except +raise_error
        void connect(const vector[string]&, int rank) except +raise_error
        void disconnect() except +raise_error

    unique_ptr[PeerSums] open_peer_sums(Device) except +raise_error
    void sum_over_peers(PeerSums&, const Array&, const Array&, double) except +raise_error

    enum class Combiner(uint8_t):
        Sum
        Product
        Max
        Min

    cppclass NcclGroup:
        @staticmethod
        string new_id() except +raise_error

        NcclGroup(Device, const string&, int rank, int ranks) except +raise_error
        void all_reduce(const Array&, const Array&, Combiner, double) except +raise_error
        void reduce_scatter(const Array&, const Array&, Combiner, double) except +raise_error
        void broadcast(const Array&, const Array&, int root, double) except +raise_error
        void all_gather(const Array&, const Array&, double) except +raise_error
