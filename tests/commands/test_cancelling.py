"""`futhark_context_cancel`."""

from commands.test_products import CLIENTS, ProductTest

SOURCE = "entry total (n: i64) = f32.sum (tabulate n (f32.i64 >-> f32.sin))"


class Cancelling(ProductTest):
    def test_a_signal_handler_stops_a_call(self) -> None:
        self.compile(SOURCE, "--library", backend="multicore")
        self.program("cc", "-I.", "p.c", str(CLIENTS / "cancelling.c"), "-lm", "-pthread")
        self.assertEqual(self.program("./a.out"), "done\n")
