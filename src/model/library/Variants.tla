---- MODULE Variants ----
UNIT == "U_OF_UNIT"
Variant(tagName, value) == [tag |-> tagName, value |-> value]
VariantTag(variant) == variant.tag
VariantFilter(tagName, S) == {variant.value : variant \in {other \in S : other.tag = tagName}}
VariantGetOrElse(tagName, variant, defaultValue) == IF variant.tag = tagName THEN variant.value ELSE defaultValue
VariantGetUnsafe(tagName, variant) == variant.value
====
