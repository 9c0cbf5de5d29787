"""Wrappers of a compiled function, each wrong about one thing that Python lets a caller see."""

import copy


def copies_arguments(function):
    return lambda *arguments: function(*copy.deepcopy(arguments))


def copies_results(function):
    return lambda *arguments: copy.deepcopy(function(*arguments))


def advances_its_last_argument(function):
    return lambda *arguments: (function(*arguments), next(arguments[-1]))[0]


def calls_twice(function):
    return lambda *arguments: function(*copy.deepcopy(arguments)) and function(*arguments)


def remembers(function):
    results = []

    def call(*arguments):
        results.append(function(*arguments))
        return results[0]

    return call
