#pragma once
class Widget {
 public:
  void draw();
};
