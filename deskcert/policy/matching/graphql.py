"""Telling GraphQL reads from writes, which share a method and a path."""

from functools import lru_cache

from deskcert.policy.matching.fields import Fields

_ENVELOPE = {"query", "variables", "operationname", "extensions"}
_LONGEST_DOCUMENT = 250_000


def only_queries(item: Fields) -> bool:
    """The fields are a GraphQL request and nothing more, with a document that holds only queries."""
    documents = item.values.get("query")
    if not documents or not item.values.keys() <= _ENVELOPE:
        return False
    return all(
        isinstance(document, str) and _operation_types(document) == {"query"} for document in documents
    )


def has_mutation(item: Fields) -> bool:
    return any("mutation" in text and "mutation" in _operation_types(text) for text in item.texts("query"))


@lru_cache(maxsize=128)
def _operation_types(document: str) -> frozenset[str]:
    if "{" not in document:
        return frozenset()
    if len(document) > _LONGEST_DOCUMENT:
        return frozenset({"mutation"})  # too long to rule one out
    # Imported here: it is slow to load, and most apps have no GraphQL.
    from graphql import FragmentDefinitionNode, GraphQLError, OperationDefinitionNode, parse

    try:
        definitions = parse(document, no_location=True).definitions
    except GraphQLError:
        return frozenset()
    except RecursionError:
        return frozenset({"mutation"})  # too deep to rule one out
    return frozenset(
        definition.operation.value if isinstance(definition, OperationDefinitionNode) else "schema"
        for definition in definitions
        if not isinstance(definition, FragmentDefinitionNode)
    )
