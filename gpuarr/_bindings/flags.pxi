# The object behind `ndarray.flags`.

cimport cython


cdef tuple FLAG_NAMES = ("c_contiguous", "f_contiguous", "owndata", "writeable", "aligned")

cdef dict FLAGS_BY_KEY = {
    key: name for name in FLAG_NAMES for key in (name.upper(), name[0].upper())
} | {name.upper(): name for name in ("contiguous", "forc", "fnc")}


@cython.final
cdef class ArrayFlags:
    """How an array is stored. Read as ``flags.c_contiguous`` or ``flags["C_CONTIGUOUS"]``."""

    cdef ndarray subject

    def __cinit__(self, ndarray subject not None):
        self.subject = subject

    @property
    def c_contiguous(self):
        """Whether the elements fill one range of memory, the last axis varying fastest."""
        return self.subject.array.is_c_contiguous()

    @property
    def f_contiguous(self):
        """Whether the elements fill one range of memory, the first axis varying fastest."""
        return self.subject.array.is_f_contiguous()

    @property
    def contiguous(self):
        """The same as `c_contiguous`."""
        return self.c_contiguous

    @property
    def forc(self):
        """Whether the array is contiguous in either order."""
        return self.f_contiguous or self.c_contiguous

    @property
    def fnc(self):
        """Whether the array is contiguous in Fortran order and not in C order."""
        return self.f_contiguous and not self.c_contiguous

    @property
    def owndata(self):
        """Whether the memory is the array's own, and not that of its `base`."""
        return self.subject.base is None

    @property
    def aligned(self):
        """Always true: the elements of every array are aligned."""
        return True

    @property
    def writeable(self):
        """Whether the elements can be set. Setting it affects later views, but not earlier ones."""
        return self.subject.array.is_writeable()

    @writeable.setter
    def writeable(self, bint writeable):
        if writeable and not may_become_writeable(self.subject):
            raise ValueError("cannot make this array writeable: make a copy instead")
        self.subject.array.set_writeable(writeable)

    def __getitem__(self, key):
        return getattr(self, FLAGS_BY_KEY[key])

    def __setitem__(self, key, value):
        if FLAGS_BY_KEY[key] != "writeable":
            raise KeyError(f"the flag {key} cannot be set")
        self.writeable = value

    def __repr__(self):
        return "".join([f"  {name.upper()} : {getattr(self, name)}\n" for name in FLAG_NAMES])


cdef bint may_become_writeable(ndarray a) noexcept:
    if isinstance(a.base, ndarray):
        return (<ndarray>a.base).array.is_writeable()
    return a.array.is_writeable() or (a.base is None and not a.array.is_value())
