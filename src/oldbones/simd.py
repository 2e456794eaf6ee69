"""LLVM vectors for Numba, with ordinary operators, so that kernels read as arithmetic.

A vector has any number of lanes of one NumPy scalar type, and LLVM maps it to NEON, SSE or AVX. A scalar beside a
vector takes the vector's type. Comparisons give masks. Lane counts must be constants.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

type Vector = Any


class VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any, lanes: int) -> None:
        self.element = element
        self.lanes = lanes
        super().__init__(f"{element}x{lanes}")

    @property
    def kind(self) -> int:
        """Which of an operation's three instructions applies: 0 float, 1 signed, 2 unsigned or mask."""
        return 0 if isinstance(self.element, types.Float) else 1 if getattr(self.element, "signed", False) else 2


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: VectorType) -> None:
        lane = manager.lookup(vector.element).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.lanes))

    # Steps take vectors by address, as LLVM's calling conventions abort on some odd widths. Inlining undoes it.
    def get_argument_type(self) -> Any:
        return self.be_type.as_pointer()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return cgutils.alloca_once_value(builder, value)

    def from_argument(self, builder: Any, value: Any) -> Any:
        return builder.load(value, typ=self.be_type)


def _shuffle(builder: Any, first: Any, second: Any, order: Iterable[int]) -> Any:
    lanes = list(order)
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), lanes))


def _broadcast(context: Any, builder: Any, value: Any, given: Any, wanted: VectorType) -> Any:
    if isinstance(given, VectorType):
        return value
    empty = ir.Constant(context.get_value_type(wanted), ir.Undefined)
    first = builder.insert_element(empty, context.cast(builder, value, given, wanted.element), ir.IntType(32)(0))
    return _shuffle(builder, first, empty, [0] * wanted.lanes)


def _common_type(*operands: Any) -> VectorType | None:
    vectors = {operand for operand in operands if isinstance(operand, VectorType)}
    fits = all(isinstance(operand, VectorType | types.Number) for operand in operands)
    return vectors.pop() if fits and len(vectors) == 1 else None


def _operands(context: Any, builder: Any, given: Any, values: Any) -> list[Any]:
    common = _common_type(*given)
    assert common
    return [_broadcast(context, builder, *operand, common) for operand in zip(values, given, strict=True)]


def _call_llvm(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    lanes = arguments[0].type
    shape = ir.FunctionType(result, [argument.type for argument in arguments])
    full_name = f"llvm.{name}.v{lanes.count}{lanes.element.intrinsic_name}"
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, full_name), arguments)


def _define_binary(function: Any, emit: Callable[..., Any], gives_mask: bool = False) -> None:
    def result_type(left: Any, right: Any) -> VectorType | None:
        common = _common_type(left, right)
        return VectorType(types.boolean, common.lanes) if common and gives_mask else common

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        common = _common_type(*signature.args)
        assert common
        return emit(builder, common.kind, *_operands(context, builder, signature.args, values))

    type_callable(function)(lambda context: result_type)
    for operands in ((VectorType, VectorType), (VectorType, types.Number), (types.Number, VectorType)):
        lower_builtin(function, *operands)(lower)


def _define_arithmetic(name: str, *instructions: str | None) -> None:
    def emit(builder: Any, kind: int, left: Any, right: Any) -> Any:
        may_fuse = ("contract",) if kind == 0 else ()
        return getattr(builder, str(instructions[kind]))(left, right, flags=may_fuse)

    _define_binary(getattr(operator, f"__{name}__"), emit)
    _define_binary(getattr(operator, f"__i{name}__"), emit)


def _define_comparison(function: Any, symbol: str) -> None:
    def emit(builder: Any, kind: int, left: Any, right: Any) -> Any:
        return (builder.fcmp_ordered, builder.icmp_signed, builder.icmp_unsigned)[kind](symbol, left, right)

    _define_binary(function, emit, gives_mask=True)


def _define_extreme(function: Any, *names: str) -> None:
    _define_binary(
        function, lambda builder, kind, left, right: _call_llvm(builder, names[kind], left.type, left, right)
    )


def minimum(left: Vector, right: Vector) -> Vector:
    """The lesser in each lane. A NaN loses to a number."""


def maximum(left: Vector, right: Vector) -> Vector:
    """The greater in each lane. A NaN loses to a number."""


_define_arithmetic("add", "fadd", "add", "add")
_define_arithmetic("sub", "fsub", "sub", "sub")
_define_arithmetic("mul", "fmul", "mul", "mul")
_define_arithmetic("truediv", "fdiv", None, None)
_define_arithmetic("and", None, "and_", "and_")
_define_arithmetic("or", None, "or_", "or_")
_define_arithmetic("xor", None, "xor", "xor")
_define_arithmetic("lshift", None, "shl", "shl")
_define_arithmetic("rshift", None, "ashr", "lshr")
_define_comparison(operator.lt, "<")
_define_comparison(operator.le, "<=")
_define_comparison(operator.eq, "==")
_define_comparison(operator.ge, ">=")
_define_comparison(operator.gt, ">")
_define_extreme(minimum, "minnum", "smin", "umin")
_define_extreme(maximum, "maxnum", "smax", "umax")


@type_callable(operator.getitem)  # type: ignore[untyped-decorator]
def _type_lane(context: Any) -> Any:
    return lambda vector, lane: vector.element if isinstance(vector, VectorType) else None


@lower_builtin(operator.getitem, VectorType, types.Integer)  # type: ignore[untyped-decorator]
def _lower_lane(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.extract_element(*values)


def _operation(typer: Callable[..., Any]) -> Callable[..., Any]:
    """A function for kernels, from one that takes the arguments' types and gives (signature, code generator)."""
    function: Callable[..., Any] = intrinsic(prefer_literal=True)(typer)
    return function


def _address(context: Any, builder: Any, signature: Any, values: Any, vector: VectorType) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        for reached in (index, builder.add(index, index.type(vector.lanes - 1))):
            cgutils.do_boundscheck(context, builder, reached, array.nitems)
    return builder.bitcast(builder.gep(array.data, [index]), context.get_value_type(vector).as_pointer())


@_operation
def load(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """`lanes` elements of a C-ordered array, from a flat index."""
    if array.layout != "C" or not isinstance(lanes, types.IntegerLiteral):
        return None
    vector = VectorType(array.dtype, lanes.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, vector), align=1)

    return vector(array, index, lanes), emit


@_operation
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, vector), align=1)

    fits = array.layout == "C" and array.mutable and array.dtype == vector.element
    return (types.none(array, index, vector), emit) if fits else None


@_operation
def vector_of(typing: Any, element: Any, scalars: Any) -> Any:
    """`vector_of(np.float32, (x, y, z, 1))`."""
    vector = VectorType(element.instance_type, len(scalars))

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = ir.Constant(context.get_value_type(vector), ir.Undefined)
        for lane, scalar in enumerate(cgutils.unpack_tuple(builder, values[1])):
            converted = context.cast(builder, scalar, scalars[lane], vector.element)
            result = builder.insert_element(result, converted, ir.IntType(32)(lane))
        return result

    return vector(element, scalars), emit


@_operation
def full(typing: Any, element: Any, lanes: Any, scalar: Any) -> Any:
    """`full(np.float32, 4, x)`."""
    vector = VectorType(element.instance_type, lanes.literal_value)
    return vector(element, lanes, scalar), lambda context, builder, _, values: _broadcast(
        context, builder, values[2], scalar, vector
    )


@_operation
def convert(typing: Any, vector: Any, element: Any) -> Any:
    """Each lane as another type. Integers wrap round; floats round toward zero, and must be in range."""
    result = VectorType(element.instance_type, vector.lanes)
    grows = result.element.bitwidth > getattr(vector.element, "bitwidth", 1)
    if vector.kind == 0:
        instruction = ("fpext" if grows else "fptrunc", "fptosi", "fptoui")[result.kind]
    elif result.kind == 0:
        instruction = "sitofp" if vector.kind == 1 else "uitofp"
    else:
        instruction = ("sext" if vector.kind == 1 else "zext") if grows else "trunc"
    return result(vector, element), lambda context, builder, _, values: getattr(builder, instruction)(
        values[0], context.get_value_type(result)
    )


@_operation
def reinterpret(typing: Any, vector: Any, element: Any) -> Any:
    """The same bits as lanes of another type."""
    lane = element.instance_type
    result = VectorType(lane, vector.lanes * vector.element.bitwidth // lane.bitwidth)
    return result(vector, element), lambda context, builder, _, values: builder.bitcast(
        values[0], context.get_value_type(result)
    )


@_operation
def where(typing: Any, mask: Any, chosen: Any, other: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(values[0], *_operands(context, builder, (chosen, other), values[1:]))

    common = _common_type(chosen, other)
    return (common(mask, chosen, other), emit) if common else None


@_operation
def join(typing: Any, low: Any, high: Any) -> Any:
    result = VectorType(low.element, 2 * low.lanes)
    return result(low, high), lambda context, builder, _, values: _shuffle(
        builder, values[0], values[1], range(result.lanes)
    )


def shuffler(order: Iterable[int]) -> Callable[[Vector], Vector]:
    """Makes a function for kernels that gives these lanes of a vector, in this order."""
    lanes = list(order)

    def shuffle(typing: Any, vector: Any) -> Any:
        result = VectorType(vector.element, len(lanes))
        return result(vector), lambda context, builder, _, values: _shuffle(builder, values[0], values[0], lanes)

    return _operation(shuffle)


def _llvm_function(name: str, reduces: bool = False) -> Callable[[Vector], Any]:
    def call(typing: Any, vector: Any) -> Any:
        result = vector.element if reduces else vector
        return result(vector), lambda context, builder, _, values: _call_llvm(
            builder, name, context.get_value_type(result), values[0]
        )

    return _operation(call)


floor = _llvm_function("floor")
sqrt = _llvm_function("sqrt")
any_lane = _llvm_function("vector.reduce.or", reduces=True)
greatest = _llvm_function("vector.reduce.smax", reduces=True)  # of signed integers


@_operation
def dot(typing: Any, left: Any, right: Any) -> Any:
    """Over the first three lanes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        products = builder.fmul(*values)
        x, y, z = (builder.extract_element(products, ir.IntType(32)(lane)) for lane in range(3))
        return builder.fadd(builder.fadd(x, y), z)

    return left.element(left, right), emit


@_operation
def take_ticket(typing: Any, counter: Any) -> Any:
    """Add one to `counter[0]` atomically and give its old value: how threads share out work."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = context.make_array(counter)(context, builder, values[0]).data
        return builder.atomic_rmw("add", address, context.get_constant(counter.dtype, 1), "monotonic")

    return counter.dtype(counter), emit
