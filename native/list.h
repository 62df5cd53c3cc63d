#pragma once

// A ring of things that hold their own links, so that joining and leaving cannot fail.
template <typename Thing>
struct Link {
  Thing* thing = nullptr;
  Link* previous = this;
  Link* next = this;

  bool isAlone() const { return next == this; }

  void append(Link& last) {
    last.previous = previous;
    last.next = this;
    previous = previous->next = &last;
  }

  void leave() {
    previous->next = next;
    next->previous = previous;
    previous = next = this;
  }

  template <typename Test>
  Thing* find(Test test) const {
    for (Link* link = next; link != this; link = link->next) {
      if (test(*link->thing)) return link->thing;
    }
    return nullptr;
  }

  template <typename Visit>
  void each(Visit visit) const {
    find([&](Thing& thing) { return visit(thing), false; });
  }
};
