//! The well-typed expressions and actions, as templates.
//!
//! `?int` is a hole of type `int`. A template that starts with `int,iset|` binds the fresh names `$a` and `$b`
//! with those types, which holes written `??int` may use. The first literal of a type is its simplest.

pub struct Type {
    pub name: &'static str,
    pub literals: &'static [&'static str],
    /// Maps the value `$e` into a small finite set.
    pub clamp: &'static str,
    /// A set that holds the clamped values.
    pub universe: &'static str,
    pub total: &'static [&'static str],
    /// Those that may have no value.
    pub partial: &'static [&'static str],
}

pub const PRELUDE: &str = r#"EXTENDS Integers, Sequences, FiniteSets, TLC, Bags, FiniteSetsExt, SequencesExt
CONSTANTS P, p1, p2, Nil
Words == {"u", "v", "w"}
Twice(F(_), e) == F(F(e))
Either(c, yes, no) == IF c THEN yes ELSE no
Becomes(target, e) == target = e
RECURSIVE Total(_)
Total(S) == IF S = {} THEN 0 ELSE LET e == CHOOSE e \in S : TRUE IN e + Total(S \ {e})
Take(s, len) == SubSeq(s, 1, IF Len(s) < len THEN Len(s) ELSE len)
Messages == [kind : {"u"}] \cup [kind : {"v"}, val : 0..1] \cup [kind : {"w"}, val : {0}, to : P]
"#;

pub const CONSTANTS: &str = "CONSTANTS p1 = p1 p2 = p2 Nil = Nil P = {p1, p2}\n";

/// Templates for every type, which `?same` stands for.
pub const GENERIC: &[&str] = &[
    "IF ?bool THEN ?same ELSE ?same",
    "CASE ?bool -> ?same [] ?bool -> ?same [] OTHER -> ?same",
    "int|LET $a == ?int IN ??same",
    "iset|LET $a == ?iset IN ??same",
    "int|LET $aF($a) == ??same IN $aF(?int)",
    "Either(?bool, ?same, ?same)",
    "<<?same, ?same>>[1 + (?int % 2)]",
    "[l |-> ?same, r |-> ?int].l",
    "same|Twice(LAMBDA $a : ??same, ?same)",
];

/// Ways to give the variable `$v` its next value. `?new` is a value that fits it.
pub const ASSIGNMENTS: &[&str] = &[
    "UNCHANGED $v",
    "$v' = ?new",
    "$v' = ?new",
    "$v' = ?new",
    r"$v' \in {?new, ?new}",
    "Becomes($v', ?new)",
    "IF ?bool THEN ?assignment ELSE ?assignment",
    "CASE ?bool -> ?assignment [] OTHER -> ?assignment",
    r"?assignment \/ (?bool /\ ?assignment)",
    r"int|\E $a \in ?iset : ??assignment",
    r"proc|\E $a \in P : ??assignment",
    r"msg|\E $a \in ?msgs : ??assignment",
    r"iset|\E $a \in SUBSET (0..1) : ??assignment",
    "int|LET $a == ?int IN ??assignment",
    r"bool|LET $a == ?bool IN ($a => ?assignment) /\ (~$a => ?assignment)",
    r"int|\A $a \in 0..1 : $v' \in {$v, ??new}",
    r"?assignment /\ $v' # ?same",
];

/// `$action` is an action of the spec.
pub const STEP_PREDICATES: &[&str] =
    &[r"?bool \/ ?bool", "$action", r"?bool \/ UNCHANGED <<x, 1>>", "~<<$action>>_vars"];
pub const TEMPORAL: &[&str] = &[
    "<>?state",
    "[]<>?state",
    "<>[]?state",
    "?state ~> ?state",
    r"[]<>?state \/ <>[]?state",
    "[](?state => <>[]?state)",
    "[]<><<$action>>_vars",
    "WF_vars($action)",
    r"proc|\A $a \in P : ??state ~> ??state",
];

pub const TYPES: &[Type] = &[
    Type {
        name: "int",
        literals: &["0", "1", "2", "3", "(-1)"],
        clamp: "($e % 4) - 1",
        universe: "-1..2",
        total: &[
            "?int + ?int",
            "?int + 1",
            "?int - ?int",
            "?int * ?int",
            "-?int",
            r"?int \div 2",
            r"?int \div (-2)",
            "?int % 3",
            "(?int % 3) ^ 2",
            "2 ^ (?int % 3)",
            "Cardinality(?iset)",
            "Cardinality(?msgs)",
            "Cardinality(?sets)",
            "Len(?seq)",
            "Len(?str)",
            "?fun[?proc]",
            "?rec.num",
            "?pair[1]",
            "Total(?iset)",
            "CopiesIn(?int, ?bag)",
            "BagCardinality(?bag)",
            r"int|CHOOSE $a \in ?iset \cup {5} : $a = 5 \/ ??bool",
            "seq|LET $a == ?seq IN IF $a = <<>> THEN 0 ELSE Head($a)",
            "opt|LET $a == ?opt IN IF $a = Nil THEN 0 ELSE $a.num",
            r#"msg|LET $a == ?msg IN IF "val" \in DOMAIN $a THEN $a.val ELSE 2"#,
            r"bag,int|LET $a == ?bag $b == ?int IN IF $b \in DOMAIN $a THEN $a[$b] ELSE 0",
            "int,int|FoldSet(LAMBDA $a, $b : ??int - $b, ?int, ?iset)",
            "int,int|FoldLeft(LAMBDA $a, $b : 2 * $a + ??int, ?int, ?seq)",
            r"int|LET $aF[$a \in Nat] == IF $a = 0 THEN ?int ELSE $aF[$a - 1] + ??int IN $aF[?int % 3]",
            r"int|[$a \in Int |-> ??int][?int]",
        ],
        partial: &[
            r"?int \div ?int",
            "?int % ?int",
            "(?int % 3) ^ ((?int % 3) - 1)",
            "Head(?seq)",
            "?seq[?int]",
            "?bag[?int]",
            "?msg.val",
            "?opt.num",
            r"int|CHOOSE $a \in ?iset : ??bool",
            "CASE ?bool -> ?int [] ?bool -> ?int",
        ],
    },
    Type {
        name: "bool",
        literals: &["TRUE", "FALSE"],
        clamp: "$e",
        universe: "BOOLEAN",
        total: &[
            "?int < ?int",
            "?int <= ?int",
            "?int > ?int",
            "?int >= ?int",
            "?int = ?int",
            "?any = ?again",
            "?any # ?again",
            r"?any \in {?again, ?again}",
            r"?any \in ?universe",
            "~?bool",
            r"?bool /\ ?bool",
            r"?bool \/ ?bool",
            "?bool => ?bool",
            "?bool <=> ?bool",
            r"?int \in ?iset",
            r"?int \notin ?iset",
            r"?int \in Nat",
            r"?iset \subseteq ?iset",
            r"?iset \in SUBSET ?iset",
            r"?iset \in ?sets",
            r"?msg \in ?msgs",
            r"?seq \in Seq(?iset)",
            r"?fun \in [P -> ?iset]",
            r"?rec \in [num : ?iset, word : STRING]",
            r"?pair \in ?iset \X BOOLEAN",
            r"?bag \sqsubseteq ?bag",
            "?pair[2]",
            "IsFiniteSet(?iset)",
            r"int|\E $a \in ?iset : ??bool",
            r"int|\A $a \in ?iset : ??bool",
            r"proc|\A $a \in P : ??bool",
            r"msg|\E $a \in ?msgs : ??bool",
            r"iset|\A $a \in ?sets : ??bool",
            r"iset|\E $a \in SUBSET (?iset \cap (0..2)) : ??bool",
            r"fun|\E $a \in [P -> 0..1] : ??bool",
            r"int,int|\E <<$a, $b>> \in ?iset \X ?iset : ??bool",
        ],
        partial: &[r#"Assert(?bool, "failed")"#, "Either(?bool, ?int, ?str) = ?int"],
    },
    Type {
        name: "str",
        literals: &[r#""u""#, r#""w""#, r#""v""#],
        clamp: r#"IF $e \in Words THEN $e ELSE "v""#,
        universe: "Words",
        total: &[
            "?rec.word",
            "?msg.kind",
            r"?str \o ?str",
            "ToString(?int % 2)",
            r#"str|CHOOSE $a \in Words : ??bool \/ $a = "w""#,
        ],
        partial: &[],
    },
    Type {
        name: "proc",
        literals: &["p1", "p2"],
        clamp: "$e",
        universe: "P",
        total: &[r"proc|CHOOSE $a \in P : $a # ?proc", r"proc|CHOOSE $a \in P : ??bool \/ $a = p2"],
        partial: &["?msg.to"],
    },
    Type {
        name: "iset",
        literals: &["{}", "{1}", "(0..2)", "{0, 3}"],
        clamp: r"$e \cap (0..2)",
        universe: "SUBSET (0..2)",
        total: &[
            "{?int}",
            "{?int, ?int}",
            r"?iset \cup {?int}",
            r"?iset \cup ?iset",
            r"?iset \cap ?iset",
            r"?iset \ ?iset",
            "((?int % 4) - 1)..(?int % 4)",
            r"int|{$a \in ?iset : ??bool}",
            r"int|{??int : $a \in ?iset}",
            r"int,proc|{??int : $a \in ?iset, $b \in P}",
            r"msg|{??int : $a \in ?msgs}",
            "UNION ?sets",
            r"int|UNION {??iset : $a \in ?iset}",
            "DOMAIN ?seq",
            "DOMAIN ?bag",
        ],
        partial: &[r"iset|CHOOSE $a \in ?sets : ??bool"],
    },
    Type {
        name: "sets",
        literals: &["{}", "{{}}", "{{0}, {0, 1}}"],
        clamp: r"$e \cap SUBSET (0..1)",
        universe: "SUBSET SUBSET (0..1)",
        total: &[
            r"?sets \cup {?iset}",
            r"?sets \ {?iset}",
            r"SUBSET (?iset \cap (0..2))",
            r"iset|{$a \in ?sets : ??bool}",
            r"iset|{??iset : $a \in ?sets}",
        ],
        partial: &[],
    },
    Type {
        name: "seq",
        literals: &["<<>>", "<<1>>", "<<0, 2>>"],
        clamp: r"LET kept == Take($e, 2) IN [item \in DOMAIN kept |-> kept[item] % 2]",
        universe: "Seq(0..1)",
        total: &[
            "Append(?seq, ?int)",
            "<<?int, ?int>>",
            r"?seq \o ?seq",
            "Tail(Append(?seq, ?int))",
            "Take(?seq, ?int % 3)",
            "int|SelectSeq(?seq, LAMBDA $a : ??bool)",
            r"int|[$a \in 1..(?int % 3) |-> ??int]",
            "[?seq EXCEPT ![?int] = @ + ?int]",
            "SetToSeq(?iset)",
            "SortSeq(?seq, <)",
        ],
        partial: &["Tail(?seq)", "SubSeq(?seq, ?int, ?int)"],
    },
    Type {
        name: "fun",
        literals: &["(p1 :> 0 @@ p2 :> 0)", "(p1 :> 1 @@ p2 :> 0)"],
        clamp: r"[key \in P |-> $e[key] % 3]",
        universe: "[P -> 0..2]",
        total: &[
            r"proc|[$a \in P |-> ??int]",
            "[?fun EXCEPT ![?proc] = ?int]",
            "[?fun EXCEPT ![?proc] = @ + 1, ![?proc] = @ - ?int]",
            "(?proc :> ?int) @@ ?fun",
        ],
        partial: &[],
    },
    Type {
        name: "bag",
        literals: &["<<>>", "(0 :> 1)", "<<2, 1>>"],
        clamp: r"[key \in DOMAIN $e \cap (0..1) |-> 1 + ($e[key] % 2)]",
        universe: r"UNION {[keys -> 1..2] : keys \in SUBSET (0..1)}",
        total: &[
            "?bag (+) SetToBag({?int})",
            "?bag (-) ?bag",
            "SetToBag(?iset)",
            "?bag @@ (?int :> 1)",
            "[?bag EXCEPT ![?int] = @ + 1]",
            r"int|[$a \in ?iset |-> 1 + (??int % 2)]",
        ],
        partial: &[],
    },
    Type {
        name: "rec",
        literals: &[r#"[num |-> 0, word |-> "u"]"#],
        clamp: r#"[num |-> $e.num % 2, word |-> IF $e.word = "u" THEN "u" ELSE "w"]"#,
        universe: "[num : 0..1, word : Words]",
        total: &[
            "[num |-> ?int, word |-> ?str]",
            "[?rec EXCEPT !.num = @ + ?int]",
            "[?rec EXCEPT !.word = ?str]",
            "[<<?rec, ?rec>> EXCEPT ![1 + (?int % 2)].num = ?int][2]",
            r"rec|CHOOSE $a \in [num : 0..1, word : Words] : ??bool \/ $a.num = 1",
        ],
        partial: &[],
    },
    Type {
        name: "opt",
        literals: &["Nil", "[num |-> 1]"],
        clamp: "IF $e = Nil THEN Nil ELSE [num |-> $e.num % 3]",
        universe: r"{Nil} \cup [num : 0..2]",
        total: &["[num |-> ?int]", "IF ?bool THEN Nil ELSE [num |-> ?int]"],
        partial: &[],
    },
    Type {
        name: "pair",
        literals: &["<<0, TRUE>>"],
        clamp: "<<$e[1] % 2, $e[2]>>",
        universe: r"(0..1) \X BOOLEAN",
        total: &["<<?int, ?bool>>", "[?pair EXCEPT ![2] = ~@]"],
        partial: &[],
    },
    Type {
        name: "msg",
        literals: &[r#"[kind |-> "u"]"#, r#"[kind |-> "v", val |-> 1]"#],
        clamp: r#"IF $e \in Messages THEN $e ELSE [kind |-> "u"]"#,
        universe: "Messages",
        total: &[
            r#"[kind |-> "v", val |-> ?int]"#,
            r#"[kind |-> "w", val |-> ?int, to |-> ?proc]"#,
            "[?msg EXCEPT !.val = ?int]",
        ],
        partial: &[r"msg|CHOOSE $a \in ?msgs : ??bool"],
    },
    Type {
        name: "msgs",
        literals: &["{}", r#"{[kind |-> "u"], [kind |-> "v", val |-> 0]}"#],
        clamp: r"$e \cap Messages",
        universe: "SUBSET Messages",
        total: &[
            r"?msgs \cup {?msg}",
            r"?msgs \ {?msg}",
            r"msg|{$a \in ?msgs : ??bool}",
            r"int|{??msg : $a \in ?iset}",
        ],
        partial: &[],
    },
];
