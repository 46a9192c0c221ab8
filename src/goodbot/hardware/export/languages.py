"""The languages that a controller is exported to. Each also has a folder of templates."""

from dataclasses import replace

from goodbot.hardware.export.printer import Language

_C_OPERATORS = {
    "and": " && ",
    "or": " || ",
    "not": "!({})",
    "if": "{0} ? {1} : {2}",
    "negative": "-({})",
    "quotient": " / ",
}

C = Language(
    operations={
        **_C_OPERATORS,
        "number": "(float)({})",
        "square_root": "sqrtf({})",
        "floor": "floorf({})",
        "sine": "sinf({})",
        "exponential": "expf({})",
        "raised": "powf({}, {})",
        "random": "pick(state, {})",
    },
    float_number="{}f",
    # A table keeps names such as `int` or `A0` from meaning anything to a compiler.
    signal="s[S_{}]",
    kept="{}->{}",
    constant={False: "READ({})", True: "READ_BYTE({})"},
    assign="{} {} {};",
    statement="{};",
    when="if ({}) {{",
    otherwise="} else {",
    loop="for (int {0} = 0; {0} < {1}; {0}++) {{",
    end="}",
    call_brain="brain_step(&state->brain, {}, {});",
    comment="/* {} */",
    indent="  ",
)

MICROPYTHON = Language(
    operations={
        "not": "not ({})",
        "if": "{1} if {0} else {2}",
        "number": "({})",
        "negative": "-({})",
        "quotient": " / ",
        "square_root": "math.sqrt({})",
        "floor": "(({}) // 1)",
        "sine": "math.sin({})",
        "exponential": "math.exp({})",
        "raised": "({}) ** ({})",
        "random": "(getrandbits(30) % {})",
        "abs": "abs({})",
        "min": "min({}, {})",
        "max": "max({}, {})",
    },
    float_number="{}",
    signal='s["{}"]',
    kept="self.{1}",
    constant={False: "{}", True: "{}"},
    assign="{} {} {}",
    statement="{}",
    when="if {}:",
    otherwise="else:",
    loop="for {} in range({}):",
    end="",
    call_brain="{1} = self.brain.step({0})",
    comment="# {}",
    indent="    ",
)

# TypeScript writes its statements and most operators as C does.
MAKECODE = replace(
    C,
    operations={
        **_C_OPERATORS,
        # TypeScript refuses to compare constants that it can tell apart, such as 1 and 0.
        "==": "<number>{} == {}",
        "!=": "<number>{} != {}",
        "number": "({} ? 1 : 0)",
        "square_root": "Math.sqrt({})",
        "floor": "Math.floor({})",
        "sine": "Math.sin({})",
        "exponential": "Math.exp({})",
        "raised": "Math.pow({}, {})",
        "random": "randint(0, {} - 1)",
    },
    float_number="{}",
    signal="S_{}",
    kept="robot_{}.{}",
    constant={False: "{}", True: "{}"},
    loop="for (let {0} = 0; {0} < {1}; {0}++) {{",
    call_brain="robot_brain.takeStep({}, {});",
    comment="// {}",
    indent="    ",
)
